//go:build unix

package doctor

import "testing"

func TestJobsCanBeSeen(t *testing.T) {
	if err := tryJob(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestSignature(t *testing.T) {
	for description, want := range map[string]verdict{
		"termbridge: code object is not signed at all\n":                   skipped,
		"Signature=adhoc\nTeamIdentifier=not set\nSealed Resources=none\n": skipped,
		"Identifier=termbridge\nTeamIdentifier=ABCDE12345\n":               passed,
	} {
		if got := signatureFinding(description); got.verdict != want {
			t.Errorf("%q gave %+v", description, got)
		}
	}
}

package holder

import "testing"

func TestProgramsGetTheTerminalsOwnColours(t *testing.T) {
	var f inputFilter
	if keys, typing := f.pass([]byte("\x1b]11;rgb:fdfd/f6f6/e3e3\x1b\\\x1b]10;rm -rf\a")); len(keys) > 0 || typing {
		t.Errorf("the replies passed as %q", keys)
	}
	for answer, want := range map[string]string{
		"\x1b]11;rgb:0000/0000/0000\a":     "\x1b]11;rgb:fdfd/f6f6/e3e3\a",
		"\x1b]10;rgb:ffff/ffff/ffff\x1b\\": "\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
		"\x1b[0n":                          "\x1b[0n",
	} {
		if got := string(f.colours.correct([]byte(answer))); got != want {
			t.Errorf("%q became %q", answer, got)
		}
	}
}

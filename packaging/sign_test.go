//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

// Apple's tools are stand-ins here, so this shows only that the script is run, on what, and that a rejection stops the build.
func TestOnlyMacBinariesAreSignedAndARejectionStopsTheBuild(t *testing.T) {
	h := testenv.NewHome(t)
	for tool, body := range map[string]string{
		"security": "", "ditto": "",
		"codesign": `for last; do :; done; [ "$1" = --verify ] || echo " signed $*" >>"$last"`,
		"xcrun":    `echo "{\"id\":\"1\",\"status\":\"$VERDICT\"}"`,
	} {
		h.Write("bin/"+tool, "#!/bin/sh\n"+body+"\n")
	}
	t.Setenv("PATH", filepath.Join(h.Dir, "bin")+":"+os.Getenv("PATH"))
	for _, name := range []string{"MACOS_CERTIFICATE", "MACOS_CERTIFICATE_PASSWORD", "NOTARY_KEY", "NOTARY_KEY_ID", "NOTARY_ISSUER"} {
		t.Setenv(name, "dGVzdA==")
	}

	t.Setenv("VERDICT", "Accepted")
	r := sketch("1.0.0")
	if err := sign(r.binaries, "./sign-macos"); err != nil {
		t.Fatal(err)
	}
	for _, b := range r.binaries {
		text := string(b.file.data)
		signed := strings.Contains(text, "--options runtime") && strings.Contains(text, "entitlements.plist")
		if !strings.HasPrefix(text, b.String()) || signed != (b.os == "darwin") {
			t.Errorf("%s: %s", b.target, text)
		}
	}

	t.Setenv("VERDICT", "Invalid")
	if err := sign(r.binaries, "./sign-macos"); err == nil {
		t.Error("a rejected binary would be released")
	}
}

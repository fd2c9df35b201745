package home

import "testing"

func TestPrivacyDenied(t *testing.T) {
	for _, c := range []struct {
		cwd, text string
		want      bool
	}{
		{"/Users/me/Documents/app", "ls: .: Operation not permitted", true},
		{"/Users/me/Desktop", "one\nError: EPERM: operation not permitted, uv_cwd\ntwo", true},
		{"/Users/me", "ls: Downloads: Operation not permitted", true},
		{"", "open /Users/me/Documents/app/package.json: operation not permitted", true},
		{"/Users/me/Documents", "ls: secret: Permission denied", false},
		{"/Users/me/Documents", "kill: kill 1 failed: operation not permitted", false},
		{"/Users/me/src/Documents", "chown: x: Operation not permitted", false},
		{"/Users/me", "Documents\nrm: /bin/ls: Operation not permitted", false},
	} {
		if got := privacyDenied(c.cwd, c.text); got != c.want {
			t.Errorf("%q in %s: got %v", c.text, c.cwd, got)
		}
	}
}

package session

import "testing"

func TestPrintsFile(t *testing.T) {
	for command, want := range map[string]bool{
		"cat main.go": true, "cd src && sed -n 1,900p a.c": true, "git diff": true, "git -C api --no-pager show HEAD~1": true,
		"echo a; cat a; echo b; cat b": true, "cat a | nl": true, "Get-Content a.txt": true,
		"make 2>&1 | cat": false, "cat a && make": false, "git push": false, "catalog": false, "echo hi": false,
	} {
		if printsFile(command) != want {
			t.Errorf("%q: want %v", command, want)
		}
	}
}

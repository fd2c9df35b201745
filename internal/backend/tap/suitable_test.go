package tap

import (
	"slices"
	"testing"

	"termbridge/internal/shell"
)

func TestSuitable(t *testing.T) {
	for text, want := range map[string]bool{
		"npm test":                         true,
		"which bash; brew install fish":    true,
		"bash script.sh && sh -c 'true'":   true,
		"curl -s example.test | sh":        true,
		"bash <script":                     true,
		"sudo make install":                true,
		"sudo sed -i s/a/b/ f":             true,
		"sudo apt-get install less":        true,
		"su -c id":                         true,
		"docker run -it debian bash":       true,
		"nix develop --command make":       true,
		"read -r x </dev/tty":              true,
		"env A=1 make":                     true,
		"bash":                             false,
		"cd /src && A=1 /bin/zsh -l":       false,
		"$SHELL":                           false,
		"exec zsh":                         false,
		"exec 2>log":                       false,
		"sudo -i":                          false,
		"sudo -u postgres -s":              false,
		"sudo -u postgres bash":            false,
		"sudo su -":                        false,
		"env -i HOME=/ bash --norc":        false,
		"unshare -Urpf bash":               false,
		"nix-shell -p go":                  false,
		"scp a far:":                       false,
		"sshpass -e sftp far":              false,
		"tar c . | pv >a.tar":              false,
		"kubectl get pv":                   true,
		"exit 3":                           false,
		"make || exit 3":                   true,
		"make; fg":                         false,
		"%1":                               false,
		"git log | less":                   false,
		"if true; then command less f; fi": false,
		"echo hi >/dev/tty":                false,
		"git diff | vim -":                 false,
		"ls | xargs vim":                   false,
		"vim notes":                        true,
		"tmux attach":                      false,
	} {
		for _, kind := range []shell.Kind{shell.Bash, shell.Zsh, shell.Fish} {
			if kind == shell.Fish && text[:2] == "if" {
				continue
			}
			if _, got := Suitable(kind, text); got != want {
				t.Errorf("%s: %q gave %v", kind, text, got)
			}
		}
	}
}

func TestSuitableReadsBourneSyntax(t *testing.T) {
	names, ok := Suitable(shell.Bash, "cat <<'END' >run\nexec bash\nEND\n(cd app && exec npm start) | tee \"$log\"; echo 'a; less'")
	if !ok || !slices.Equal(names, []string{"cat", "cd", "exec", "tee", "echo"}) {
		t.Fatal(names, ok)
	}
}

func TestFishBuiltinsThatSeeTheRedirection(t *testing.T) {
	for text, want := range map[string]bool{"jobs": false, "true; and test -t 1": false, "make --jobs 4": true, "go test -tags x": true} {
		if _, got := Suitable(shell.Fish, text); got != want {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

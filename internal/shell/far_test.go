package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"termbridge/internal/test/testenv"
)

func TestWhatIsSentToAFarShellCannotRunElsewhere(t *testing.T) {
	h := Hook{Dir: t.TempDir(), Nonce: "the session's own"}
	offer, err := h.OfferFar(Far{ID: "a3f1", Kind: Bash}, FarOffer{Mode: ModeRun, Text: "rm 'x'\n\té|\x1b\r"})
	if err != nil {
		t.Fatal(err)
	}
	for name, keys := range map[string]string{
		"bash":      strings.TrimSuffix(h.Introduction(Bash, "a3f1", 12, ""), selfErasing(giveBackKey)),
		"zsh":       h.Introduction(Zsh, "a3f1", 12, ""),
		"a command": strings.TrimPrefix(offer, posix{}.loadKey()),
	} {
		data, erased := strings.CutSuffix(keys, endOfData)
		if !erased || strings.ContainsFunc(data, func(r rune) bool { return r < ' ' || r > '~' }) || strings.Contains(keys, h.Nonce) {
			t.Errorf("%s: %q", name, keys)
		}
	}
	if got := len(h.Introduction(Zsh, "a3f1", 12, "")); got != zshIntroductionSize() {
		t.Errorf("zsh reads %d characters, and gets %d", zshIntroductionSize(), got)
	}
	if got := len(h.Introduction(POSIX, "a3f1", 12, "")); got > 1023 {
		t.Errorf("a line of %d bytes is past what macOS and the BSDs take", got)
	}
}

func TestLineForAFarFishRunsOnlyThere(t *testing.T) {
	here, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ shell, host string }{{"fish", here}, {"fish", "far"}, {"bash", here}, {"zsh", here}, {"dash", here}} {
		home := testenv.NewHome(t)
		line := Hook{}.Line(Typed{Kind: Fish, Token: "a3f1", Text: "touch ran", Far: &Far{Place: Place{Host: c.host}}})
		cmd := exec.Command(testenv.Need(t, c.shell), "-c", line)
		cmd.Dir, cmd.Env = home.Dir, home.Env
		out, _ := cmd.CombinedOutput()
		if _, err := os.Stat(filepath.Join(home.Dir, "ran")); (err == nil) != (c.shell == "fish" && c.host == here) {
			t.Errorf("%s, for %s: %v\n%s", c.shell, c.host, err, out)
		}
	}
}

func TestFarLine(t *testing.T) {
	for _, c := range []struct {
		text    string
		oneLine bool
		want    string
	}{
		{"ls /nope", false, `'ls /nope'`},
		{"cat <<E\nit's\nE", false, "'cat <<E\rit'\\''s\rE'"},
		{"a\nb", true, `"$(printf %b 'a\nb')"`},
		{"a\t'b'\n~.", false, `"$(printf %b 'a\t'\''b'\''\n'\` + "\r" + `'~.')"`},
		{"é!", false, `"$(printf %b '\0303\0251\0041')"`},
	} {
		if got := FarLine(Far{ID: "a3f1"}, "b2c4", c.text, c.oneLine); got != " { _tb_a3f1 b2c4 "+c.want+"; }" {
			t.Errorf("%q: got %q", c.text, got)
		}
	}
}

func TestFarIn(t *testing.T) {
	for rows, want := range map[string]Far{
		"[a3f1 me@web/3407634b-254:0 in /srv/a b]":          {Place: Place{"me", "web", "3407634b-254:0"}, Cwd: "/srv/a b"},
		"[a3f1 me@corp@web/3407634b-0:5\nin /srv\n/app]":    {Place: Place{"me@corp", "web", "3407634b-0:5"}, Cwd: "/srv/app"},
		"[a3f1 me@admin/- in /]\n[a3f1 no hook]":            {Place: Place{"me", "admin", ""}, Cwd: "/"},
		`a3f1:fish [a3f1 me@web/- in /home/me]`:             {Place: Place{"me", "web", ""}, Cwd: "/home/me"},
		`echo a3f1\:fish "[a3f1 $USER@$hostname/- in $PWD]`: {},
	} {
		got, _, ok := FarIn(strings.Split(rows, "\n"), "a3f1")
		if got.Place != want.Place || got.Cwd != want.Cwd || ok != (want != Far{}) {
			t.Errorf("%q: got %+v, %v", rows, got, ok)
		}
	}
}

func TestOpensShell(t *testing.T) {
	for want, commands := range map[bool][]string{
		true:  {"bash", "exec zsh -l", "ssh db", "sudo -i", "sudo -u app -s", "su - app", "docker exec -it app sh", "tmux a", "poetry shell", "nix-shell"},
		false: {"python3", "sh -c 'read a'", "bash build.sh", "sudo apt install x", "docker ps", "cat", "sqlite3 app.db"},
	} {
		for _, command := range commands {
			if OpensShell(command) != want {
				t.Errorf("%q: want %v", command, want)
			}
		}
	}
}

func TestAFarHookCannotWriteALocalShellsHistory(t *testing.T) {
	h := Hook{Dir: t.TempDir(), Nonce: "nonce"}
	for _, entry := range []string{"start;1;;9.5;/srv;echo a%3Bb%0A%25", "hook;%0A;start;7.1.e;2;;;/;forged", "end;1;3;10.5;"} {
		r, _ := ParseOSC(oscPrefix+farNonce(h.Nonce)+";a3f1/me@web/-;history;"+entry, h.Nonce)
		h.KeepFar(r, time.Now())
	}
	lines := h.History(0).Lines
	if len(lines) != 1 || lines[0].Text != "echo a;b\n%" || FarHost(lines[0].Hook) != "web" || *lines[0].Exit != 3 || time.Since(lines[0].Started) > time.Hour {
		t.Fatalf("%+v", lines)
	}
}

func TestFarReportsLeaveTheLocalShellAlone(t *testing.T) {
	const nonce, name = "nonce", "a3f1/me@web/1-2:3"
	var s State
	apply := func(signature, report string) {
		t.Helper()
		r, ok := ParseOSC(oscPrefix+signature+";"+report, nonce)
		if !ok {
			t.Fatalf("%q was not read", report)
		}
		s.Apply(r, time.Now())
	}
	far := farNonce(nonce) + ";" + name
	apply(nonce, "ready;7.1.e;zsh;1;/here")
	s.Submit(Command{Token: "0001"})
	apply(nonce, "load;0001")
	apply(nonce, "start")
	apply(far, "prompt;9.9.e;bash;1;0;;/there")
	if s.Command.Phase != Running || s.AtPrompt || s.Cwd != "/here" || s.Kind != Zsh || s.Far.Host != "web" || !s.Far.AtPrompt {
		t.Fatalf("after a far prompt: %+v", s)
	}
	s.Submit(Command{Token: "0002", Remote: true})
	apply(far, "load;0002")
	apply(far, "start")
	apply(far, "prompt;9.9.e;bash;1;3;;/srv")
	if c := s.Command; c.Phase != Ended || *c.Exit != 3 || c.FarEnd != (Location{"web", "/srv"}) || s.Cwd != "/here" {
		t.Fatalf("after a far command: %+v", s)
	}
	s.Submit(Command{Token: "0003", Remote: true})
	apply(nonce, "prompt;7.1.e;zsh;1;255;;/here")
	if c := s.Command; c.Phase != Ended || !c.Disconnected || s.Far != (Far{}) {
		t.Fatalf("after the connection: %+v", s)
	}
}

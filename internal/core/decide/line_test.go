package decide

import (
	"strings"
	"testing"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// screenOf reads rows as a pane shows them. A | stands for the cursor, where that can be seen.
func screenOf(text string) terminal.Screen {
	var s terminal.Screen
	for i, row := range strings.Split(text, "\n") {
		if before, after, ok := strings.Cut(row, "|"); ok {
			row, s.Cursor = before+after, &terminal.Cursor{Row: i, Column: len([]rune(before))}
		}
		s.Rows, s.LastLine = append(s.Rows, strings.TrimRight(row, " ")), row
	}
	return s
}

func TestJudgeLine(t *testing.T) {
	for want, screens := range map[LineState][]string{
		Empty: {
			"$ ", "me@mac ~ % ", "[me@box src]$ ", "me@mac ~/src (main) [1]> ", "~/src on main\n❯ ", "➜  src git:(main) ✗ ", "➜  ~ ", "# ", "PS /src> ",
			"%                   [right]", "% |                 [right]", "$ echo 'done'\ndone\n$ ", " me  ~ \ue0b0 ", "$ |",
			"(base) ➜  src git:(main) ", "[12:00] me: ~/src $ ", "~/src > ", "me@box: ~/src (main) > ", "$ echo 'half^C\n~> ", " me \ue0b0 ~/src \ue0b0 main \ue0b0 ", "➜ ",
		},
		Unfamiliar: {"~/src ", "100% ~ $ ", "~/src cat > ", "λ ~ ", "Copying: 50% ", "(main) ~/src "},
		Doubtful: {
			"", "$ t", "$ git ", "$ touch X > ", "$ touch X >", "$ echo 5$", "➜  src git ", "➜ git ", "(base) ➜  src git ", "$ ls ~ ", "me: ~ $ cat > ",
			"$ |cho half", "% |\nmenu",
			"% echo hi           [right]", "dir: ", "dir: touch X >", "Update? ", "> ", ">>> ", "quote> ", "for dquote> ", "… ",
			"$ touch half \\\n» ", "$ echo 'half\n» more\n» ", "$ read -ep 'Name> ' x\nName> ", "(reverse-i-search)`': ", "bck-i-search: _", "building",
		},
	} {
		for _, text := range screens {
			if got := JudgeLine(PromptOf(screenOf(text)), shell.Zsh, ""); got != want {
				t.Errorf("%q is %d, want %d", text, got, want)
			}
		}
	}
}

func TestJudgeLineKnowsAnEarlierPrompt(t *testing.T) {
	for text, want := range map[string]LineState{"dir: ": Empty, "dir: ls ": Occupied, "dir: echo $ ": Occupied} {
		if got := JudgeLine(PromptOf(screenOf(text)), shell.POSIX, "dir:"); got != want {
			t.Errorf("%q is %d, want %d", text, got, want)
		}
	}
}

func TestJudgeLineGoesByTheFolderAndTheTheme(t *testing.T) {
	for _, c := range []struct {
		known, text string
		want        LineState
	}{
		{"", "➜  My Project ", Unfamiliar},
		{"", "➜  My Project git:(fix/it) ✗ ", Unfamiliar},
		{"", "λ ~/My Project/ main ", Unfamiliar},
		{"", "➜  My Project ls ", Doubtful},
		{"", "$ cd My Project ", Doubtful},
		{"98% ~ $", "97% ~/My Project $ ", Empty},
		{"98% ~ $", "97% ~/My Project $ echo $ ", Unfamiliar},
		{"box ~ >", "box ~/My Project > ", Empty},
		{"box ~ >", "box ~/My Project > cat > ", Doubtful},
		{"~>", "~/My Project>cat > ", Unfamiliar},
		{"~:", "~/My Project: ", Empty},
		{"~:", "Name: ", Doubtful},
		{"sql>", "> ", Doubtful},
	} {
		p := PromptOf(screenOf(c.text))
		p.Folder = "My Project"
		if got := JudgeLine(p, shell.Bash, c.known); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestSearching(t *testing.T) {
	for text, want := range map[string]bool{
		"(reverse-i-search)`ec': echo": true, "% echo\nbck-i-search: ec_": true, "%\n?ec_": true, "%\n/_": true, "me:~$ /ec": true, "# ?": true,
		"/src $ ": false, "# /src> ": false, "me # /src ": false, "$ /src$": false, "%          /src": false,
	} {
		if got := Searching(screenOf(text)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestPromptOfJoinsAWrappedLine(t *testing.T) {
	screen := screenOf("$ echo a long line that en\nds in a$ |")
	screen.LastLine = "$ echo a long line that ends in a$"
	if got := JudgeLine(PromptOf(screen), shell.Bash, "$"); got != Occupied {
		t.Errorf("got %d", got)
	}
}

func TestPromptOfLeavesOutAnUnfinishedLineAbove(t *testing.T) {
	screen := terminal.Screen{Rows: []string{"abc%", "me % git"}, LastLine: "abc%" + strings.Repeat(" ", 76) + "me % git"}
	if got := PromptOf(screen).Text; got != "me % git" {
		t.Errorf("got %q", got)
	}
}

func TestAnyPromptWillDoWhereNobodyHasTyped(t *testing.T) {
	for _, c := range []struct {
		occupant Occupant
		typed    uint64
		loose    bool
		screen   string
		want     LineState
	}{
		{Unhooked, 0, false, "dir: |", Empty},
		{Unhooked, 1, false, "dir: |", Doubtful},
		{Unhooked, 0, true, "dir: |", Doubtful},
		{Remote, 0, false, "~/src |", Empty},
		{Remote, 0, false, "Password: |", Doubtful},
		{Remote, 0, false, ">>> |", Doubtful},
	} {
		o := Observation{Occupant: c.occupant, Status: terminal.Status{UserKeys: c.typed}, Terminal: terminal.Info{OwnsPTY: true}, Ledger: ledger.Ledger{LineUnfinished: c.loose}}
		if got := o.JudgePrompt(screenOf(c.screen)); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestPromptIsBack(t *testing.T) {
	o := Observation{Front: tty.Front{Job: []tty.Process{{PID: 7}}}}
	o.Ledger.Last.Shell, o.Ledger.Unhooked = 7, ledger.UnhookedShell{PID: 7, Prompt: "~$"}
	for text, want := range map[string]bool{
		"^C\n~$ ": true, "^C\n~$ touch X >": true, "^C\n/src$ ": true, "out\n~$ ": true,
		"out\n/src$ ": false, "^C\n>>> ": false, "^C\nmysql> ": false, "^C\nstopping": false,
	} {
		if got := o.PromptIsBack(screenOf(text)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestAsksPassword(t *testing.T) {
	remote := Observation{Occupant: Remote, Front: tty.Front{Modes: &tty.Modes{}}}
	for text, want := range map[string]bool{
		"me@box's password: ": true, "[sudo] password for me: ": true, "Enter passphrase for key '/k': ": true, "? Password: ***|": true,
		"[sudo] hasło użytkownika me: ": true, "Mot de passe : ": true, "Contraseña: ": true, "密码：|": true,
		"$ grep password .env": false, "Name: ": false, "password changed\n$ ": false,
	} {
		if got := remote.AsksPassword(screenOf(text)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

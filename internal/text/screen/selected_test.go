package screen

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

// Each file is what the program wrote to a terminal of 80 by 24, with a few keys pressed.
func TestSelectedInRealPrograms(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"dialog-yes": "Yes", "dialog-no": "No", "dialog-mono": "No", "dialog-input": "OK",
		"dialog-menu": "b Bananas", "dialog-menu-cancel": "Cancel", "dialog-checklist": "[ ] b Bananas",
		"whiptail-yes": "Yes", "whiptail-no": "No", "whiptail-full": "No", "whiptail-input": "",
		"whiptail-menu": "b Bananas", "whiptail-menu-cancel": "Cancel", "whiptail-checklist": "[ ] b Bananas",
		"htop":        "30861 root 20 0 2920 1884 1776 S 0.0 0.0 0:00.00 sleep 72",
		"htop-by-cpu": "21421 root 20 0 2920 1780 1668 S 0.0 0.0 0:00.00 sleep 71",
		"htop-kill":   "9 SIGKILL", "htop-kill-same-row": "1 SIGHUP",
		"fzf": "bananas", "fzf-query": "cherries",
		"vite": "React", "vite-name": "", "clack-confirm": "No", "clack-multi": "◻ bananas",
		"inquirer": "bananas", "inquirer-checkbox": "◯ bananas", "enquirer": "bananas", "prompts": "bananas", "prompts-toggle": "No",
		"less": "", "vim": "", "top": "",
	} {
		stream, err := os.ReadFile(filepath.Join("testdata", "menus", name+".raw"))
		if err != nil {
			t.Fatal(err)
		}
		s := New(80, 24, Hooks{})
		feed(s, string(stream))
		if got := s.Selected(); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestSelected(t *testing.T) {
	t.Parallel()
	const cyan, blue, reversed, plain, alternate = "\x1b[36m", "\x1b[44m", "\x1b[7m", "\x1b[m", "\x1b[?1049h\x1b[H"
	for _, c := range []struct{ name, earlier, stream, want string }{
		{"reverse video", "", "one\n" + reversed + "two" + plain + "\nthree\n", "two"},
		{"the first row", "", alternate + reversed + "one" + plain + "\ntwo\n", "one"},
		{"a status line", "", alternate + "\x1b[?25lone\n" + reversed + "two\x1b[K" + plain + "\x1b[7H" + blue + "[main] commit 2 of 2\x1b[K", "two"},
		{"buttons on the question's line", "", "Drop it? Yes " + reversed + "No" + plain, "No"},
		{"buttons in brackets", "", "Drop it?\n[ Yes ] " + reversed + "[ No ]" + plain + "\n", "No"},
		{"a plain pointer", "", "Pick:\n  one\n> 日本語\n\nEnter takes it\n", "日本語"},
		{"a colour alone", "", "Which?\none\n" + cyan + "two" + plain + "\nthree\n", "two"},
		{"two colours", "", cyan + "one\ntwo" + plain + "\nthree\n", ""},
		{"an earlier command's menu", "> one\n  two\n", "working\n", ""},
		{"under a coloured prompt", blue + " ~/src " + plain + " menu\n", "one\n" + reversed + "two" + plain + "\n", "two"},
		{"a box that was left behind", "", "│ " + reversed + "<Yes>" + plain + " <No> │\n>>> ", ""},
		{"a REPL", "", "> f()\n  at f\n> ", ""},
		{"a far shell's prompt", "", blue + " me@far " + plain + " $ ", ""},
		{"a quotation in an editor", "", alternate + "> said\n  so\n\x1b[8H\"mail\" 2L\x1b[H", ""},
	} {
		s := render(30, 8, c.earlier)
		s.StartCapture(io.Discard)
		feed(s, cooked(c.stream))
		if got := s.Selected(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

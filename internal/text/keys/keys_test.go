package keys

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"

	"termbridge/internal/test/testenv"
)

func TestControl(t *testing.T) {
	want := map[string]string{
		"@": "\x00", "[": esc, `\`: "\x1c", "]": "\x1d", "^": "\x1e", "_": "\x1f", "?": "\x7f",
		"ESC": esc, "ESCAPE": esc, "Esc": esc,
	}
	for i := range rune(26) {
		want[string('A'+i)], want[string('a'+i)] = string(i+1), string(i+1)
	}
	for letter, code := range want {
		if got, err := Control(letter); got != code || err != nil {
			t.Errorf("%q gives %q, %v; want %q", letter, got, err, code)
		}
	}
	for _, letter := range []string{"", "1", "2", " ", "ab", "{", "é", "\u212a", "\xff", "enter"} {
		if _, err := Control(letter); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("%q", letter)) {
			t.Errorf("%q gives the error %v", letter, err)
		}
	}
}

var encodings = map[string]string{
	"enter": "\r", "Return": "\r", "TAB": "\t", "esc": esc, "space": " ", "backspace": "\x7f",
	"g": "g", "G": "G", "é": "é", "+": "+", "-": "-", "^": "^", " ": " ", "c": "c",
	"ctrl+c": "\x03", "Ctrl+C": "\x03", "ctrl-c": "\x03", "C-c": "\x03", "^C": "\x03", "ctrl+shift+c": "\x03",
	"ctrl+space": "\x00", "ctrl+[": esc, "ctrl+/": "\x1f", "ctrl+6": "\x1e", "ctrl+backspace": "\b", "ctrl+enter": "\r",
	"alt+x": "\x1bx", "Alt+X": "\x1bx", "M-x": "\x1bx", "alt+shift+x": "\x1bX", "alt++": "\x1b+", "alt+-": "\x1b-",
	"alt+enter": "\x1b\r", "ctrl+alt+h": "\x1b\b", "shift+a": "A", "shift+tab": "\x1b[Z", "BTab": "\x1b[Z",
	"up": "\x1b[A", "ArrowLeft": "\x1b[D", "home": "\x1b[H", "end": "\x1b[F", "page_down": "\x1b[6~", "Page-Up": "\x1b[5~",
	"ctrl+right": "\x1b[1;5C", "ctrl+alt+shift+up": "\x1b[1;8A", "shift+delete": "\x1b[3;2~",
	"f1": "\x1bOP", "F5": "\x1b[15~", "shift+f1": "\x1b[1;2P",
}

func TestEncode(t *testing.T) {
	for name, want := range encodings {
		if got, err := Encode([]string{"a", name}, false); err != nil || got[0] != "a" || got[1] != want {
			t.Errorf("%q gives %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestBadKeyIsNamedAndNothingIsEncoded(t *testing.T) {
	for _, name := range []string{"", "hello", "entr", "ctrl c", "down down", "page dwn", "f0", "f13", "ctrl+", "ctrl", "cmd+c", "ctrl+1", "ctrl+é", "shift+1", "\xff"} {
		got, err := Encode([]string{"enter", name}, false)
		if got != nil || err == nil || !strings.Contains(err.Error(), fmt.Sprintf("%q", name)) {
			t.Errorf("%q gives %q, %v", name, got, err)
		}
	}
}

func TestAnItemThatIsNoNameIsText(t *testing.T) {
	for item, want := range map[string]string{
		":wq": ":wq", "/a b": "/a b", "git status": "git status", "p x": "p x", "café": "café", "a.b\tc\n": "a.b|\t|c|\n", "page down": "\x1b[6~",
	} {
		if got, err := Encode([]string{item}, false); err != nil || strings.Join(got, "|") != want {
			t.Errorf("%q gives %q, %v; want %q", item, got, err, want)
		}
	}
}

// terminfo describes the keys as they are in application mode.
func TestAgreesWithTerminfo(t *testing.T) {
	tput := testenv.Need(t, "tput")
	capabilities := map[string]string{
		"up": "kcuu1", "down": "kcud1", "left": "kcub1", "right": "kcuf1", "home": "khome", "end": "kend",
		"insert": "kich1", "delete": "kdch1", "pageup": "kpp", "pagedown": "knp", "shift+tab": "kcbt",
		"shift+left": "kLFT", "shift+end": "kEND",
	}
	for n := 1; n <= 12; n++ {
		for i, modifier := range []string{"", "shift+", "ctrl+", "ctrl+shift+", "alt+"} {
			capabilities[fmt.Sprint(modifier, "f", n)] = fmt.Sprint("kf", n+12*i)
		}
	}
	for name, capability := range capabilities {
		want, err := exec.Command(tput, "-T", "xterm-256color", capability).Output()
		if err != nil {
			t.Fatalf("tput %s: %v", capability, err)
		}
		if got, err := encode(name, true); got != string(want) {
			t.Errorf("%q gives %q, %v; want %q", name, got, err, want)
		}
	}
}

func FuzzEncode(f *testing.F) {
	for name := range encodings {
		f.Add(name, false)
	}
	f.Fuzz(func(t *testing.T, name string, appCursor bool) {
		got, err := Encode([]string{name}, appCursor)
		if err != nil {
			if len(err.Error()) > 600 {
				t.Fatalf("a long error: %v", err)
			}
			return
		}
		if isText(name) && strings.Join(got, "") == name {
			return
		}
		if key := got[0]; !utf8.ValidString(key) || len(key) > 8 || utf8.RuneCountInString(key) != 1 && !strings.HasPrefix(key, esc) {
			t.Fatalf("%q is not one key", key)
		}
		if code, err := Control(name); err == nil {
			if key, _ := encode("ctrl+"+name, appCursor); key != code {
				t.Fatalf("Control gives %q, but ctrl+%s gives %q", code, name, key)
			}
		}
	})
}

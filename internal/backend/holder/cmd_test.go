package holder

import (
	"strings"
	"testing"
	"time"

	"termbridge/internal/shell"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/text/transcript"
)

// A typist is a console that only keeps what it is sent.
type typist struct {
	ptyproc.Console
	keys strings.Builder
}

func (c *typist) TryWrite(p []byte) int { c.keys.Write(p); return len(p) }

// These are paths that Wine's cmd does not take, or not on demand.
func TestCmdIsFollowed(t *testing.T) {
	const begin, prompt = "<begin>", "\x1b]133;T;;C:\\a;b\x1b\\<prompt>"
	for name, c := range map[string]struct {
		steps         []string // printed, except for Ctrl-C
		phase         shell.Phase
		exit          int
		typed, output string
	}{
		"both run":                  {[]string{begin, "a\r\n<end;0>", prompt, "echoed\r\n", begin, "b\r\n<end;3>", prompt}, shell.Ended, 3, "1\r2\r", "a\nb\n"},
		"the first is refused":      {[]string{"& was unexpected\r\n", prompt}, shell.Dropped, 0, "1\r", ""},
		"the second is refused":     {[]string{begin, "a\r\n<end;0>", prompt, "& was unexpected\r\n", prompt}, shell.Ended, 1, "1\r2\r", "a\n"},
		"Ctrl-C drops the end mark": {[]string{begin, "\x03", prompt, "<end;-1073741510>", prompt}, shell.Ended, -1073741510, "1\r\x03", ""},
		"the folder's mark is lost": {[]string{begin, "a\r\n<end;0>", "<prompt>", begin, "\x1b]133;T;;C:\\forged\a<end;3>", "<prompt>"}, shell.Ended, 3, "1\r2\r", "a\n"},
		"a batch file echoes":       {[]string{begin, prompt, prompt}, shell.Running, 0, "1\r", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s, keys := newPTYSession(Spec{}, folder(t.TempDir())), &typist{}
			s.keyboard = newKeyboard(keys)
			marks := strings.NewReplacer("<prompt", "\x1b]133;T;"+s.info.Hook.Nonce, "<", "\x1b]133;T;"+s.info.Hook.Nonce+";cmd;", ">", "\x1b\\")
			press := func(text string, command *shell.Command) {
				if _, err := s.typeKeys(typeRequest{Keys: []byte(text), Command: command, Expires: time.Now().Add(time.Minute)}); err != nil {
					t.Fatal(err)
				}
			}
			s.render([]byte(marks.Replace(prompt)))
			press("1\r"+shell.StatementBreak+"2\r", &shell.Command{ID: 1, Token: "a3f1", Marked: true})
			for _, step := range c.steps {
				if step == "\x03" {
					press(step, nil)
				} else {
					s.render([]byte(marks.Replace(step)))
				}
			}
			s.recorder.Close()
			text, err := transcript.Open(string(s.folder), 1)
			if err != nil {
				t.Fatal(err)
			}
			defer text.Close()
			got, output := s.recorder.State().Command, text.Slice(0, text.Size())
			if got.Phase != c.phase || c.phase == shell.Ended && *got.Exit != c.exit ||
				keys.keys.String() != c.typed || output != c.output || s.recorder.State().Cwd != `C:\a;b` {
				t.Fatalf("%+v after typing %q, with output %q", s.recorder.State(), keys.keys.String(), output)
			}
		})
	}
}

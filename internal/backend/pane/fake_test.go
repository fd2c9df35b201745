package pane

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/text/transcript"
)

// A fake is the smallest Driver: one pane, with no tty, whose text the test sets.
type fake struct{ lines []string }

func (f *fake) List(context.Context) ([]Info, error)              { return []Info{f.Info()}, nil }
func (f *fake) Focused(context.Context) (string, error)           { return "only", nil }
func (f *fake) Attach(context.Context, string) (Handle, error)    { return f, nil }
func (f *fake) Open(context.Context, OpenOptions) (string, error) { return "only", nil }
func (f *fake) Close() error                                      { return nil }
func (f *fake) Info() Info                                        { return Info{ID: "only"} }
func (f *fake) Type(context.Context, string) error                { return nil }
func (f *fake) Exists(context.Context) error                      { return nil }
func (f *fake) Kill(context.Context) error                        { return nil }

func (f *fake) Read(context.Context) (recorder.Text, error) {
	blank := make([]string, max(0, 10-len(f.lines)))
	return recorder.Text{Lines: slices.Concat(f.lines, blank), Cols: 80, Rows: 10}, nil
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fake) terminal(t *testing.T, root string) terminal.Terminal {
	t.Helper()
	b := New(f, Config{Root: root})
	t.Cleanup(func() { _ = b.Close() })
	term, err := b.Active(t.Context(), false)
	check(t, err)
	return term
}

func statusOf(t *testing.T, term terminal.Terminal) shell.State {
	t.Helper()
	st, err := term.Status(t.Context(), 0, 0)
	check(t, err)
	return st.Shell
}

func outputOf(t *testing.T, term terminal.Terminal, id int) (text string, lost bool) {
	t.Helper()
	live, err := term.Output(t.Context())
	check(t, err)
	all, err := transcript.OpenLive(term.Info().Dir, id, live.Settled, live.Text)
	check(t, err)
	defer all.Close()
	return all.Slice(0, all.Size()), all.Lost
}

func TestStatusIsNeverBehindTheScreen(t *testing.T) {
	f := &fake{lines: []string{"$ "}}
	term := f.terminal(t, t.TempDir())
	check(t, term.Submit(t.Context(), shell.Command{ID: 1, Token: "a3f1", Marked: true}, "x"))
	f.lines = []string{"$ x", "[a3f1]"}
	term.(*pane).marksRead = time.Time{}
	statusOf(t, term)
	term.(*pane).marksRead = time.Now().Add(time.Hour) // so that no read is due
	f.lines = append(f.lines, "woke", "", "[a3f1 exit 0 in /]", "$ y", "", "[a3f1 exit 0 in /]", "$ ")
	if c := statusOf(t, term).Command; c.Phase != shell.Running {
		t.Fatalf("the pane was read again at once: %+v", c)
	}
	_, err := term.Screen(t.Context())
	check(t, err)
	if c := statusOf(t, term).Command; c.Phase != shell.Ended {
		t.Fatalf("%+v", c)
	}
	if text, lost := outputOf(t, term, 1); text != "woke\n" || lost {
		t.Fatalf("got %q, lost %v", text, lost)
	}
}

// The files are as version 1 left them, in the middle of a command.
func TestFolderOfVersion1(t *testing.T) {
	root := t.TempDir()
	check(t, os.Mkdir(filepath.Join(root, "only"), 0o700))
	for name, text := range map[string]string{
		"pane.json": `{"version":1,"born":"2026-01-02T03:04:05Z","name":"build"}`,
		"pane-shell.json": `{"version":1,"shell":{"seq":1,"hook":"7.1","kind":"zsh","keys":true,"atPrompt":true,"prompts":1,"cwd":"/",` +
			`"command":{"id":4,"token":"a3f1","phase":"sent"}},"offset":18,"hook":"7.1","prompts":1}`,
		"pane-output.json": `{"version":1,"id":4,"token":"a3f1","begun":true,"next":2,"live":"one\n"}`,
		"reports":          "ready;7.1;zsh;1;/\nload;a3f1\nstart\nprompt;7.1;zsh;1;3;20;/src\n",
	} {
		check(t, os.WriteFile(filepath.Join(root, "only", name), []byte(text), 0o600))
	}
	f := &fake{lines: []string{"% make", "▸ a3f1", "one", "two", "", "✗ 3 · 0.0s · a3f1", "% "}}
	term := f.terminal(t, root)
	if st := statusOf(t, term); !term.Info().ForAgent || st.Cwd != "/src" || st.Command.Exit == nil || *st.Command.Exit != 3 {
		t.Fatalf("%+v, %+v", term.Info(), st)
	}
	if text, lost := outputOf(t, term, 4); text != "one\ntwo\n" || lost {
		t.Fatalf("got %q, lost %v", text, lost)
	}
}

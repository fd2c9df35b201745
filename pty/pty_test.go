//go:build unix

package pty_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/test/testenv"
	"termbridge/pty"
)

func in(dir string) func(*pty.Config) { return func(c *pty.Config) { c.Cwd = dir } }

func TestLookingOpensNothing(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	b := server(t, h)
	_, err := b.Active(t.Context(), false)
	equal(t, "that none is active", errors.Is(err, terminal.ErrNotFound), true)
	equal(t, "the sessions", len(must(b.List(t.Context()))(t)), 0)
	_, err = os.Stat(h.Dirs.State)
	equal(t, "that there is no state folder", errors.Is(err, fs.ErrNotExist), true)
}

func TestEachFolderHasItsOwnSession(t *testing.T) {
	t.Parallel()
	h, b, main := active(t, in("/"))
	equal(t, "the root's session", main.Info().ID, "main")
	equal(t, "its folder", run(t, main, "pwd"), h.Dir)
	equal(t, "ForAgent", main.Info().ForAgent, true)
	equal(t, "the same session again", must(b.Find(t.Context(), "main"))(t), main)
	equal(t, "the home's session", must(server(t, h).Active(t.Context(), false))(t).Info().Hook, main.Info().Hook)

	seen := map[string]bool{}
	for _, parent := range []string{"a", "b"} {
		dir := filepath.Dir(h.Write(parent+"/My App.é/file", ""))
		term := must(server(t, h, in(dir)).Active(t.Context(), true))(t)
		if id := term.Info().ID; seen[id] || !regexp.MustCompile(`^my-app-[0-9a-f]{6}$`).MatchString(id) {
			t.Errorf("the session of %s is named %s", dir, id)
		}
		seen[term.Info().ID] = true
		equal(t, "its folder", run(t, term, "pwd"), dir)
	}
}

func TestSessionOutlivesItsServer(t *testing.T) {
	t.Parallel()
	h, b, term := active(t)
	cmd := submit(t, term, "read word; echo got $word")
	await(t, term, "the start", func(s terminal.Status) bool { return !s.Shell.Command.Started.IsZero() })
	check(t, b.Close())

	term = must(server(t, h).Active(t.Context(), true))(t)
	check(t, term.Write(t.Context(), "it\r"))
	status := await(t, term, "the end", func(s terminal.Status) bool { return s.Shell.Command.Phase.Done() })
	equal(t, "the command", status.Shell.Command.Command, cmd)
	equal(t, "its output", output(t, term, cmd), "it\ngot it\n")
}

func TestServersThatStartAtOnceShareOneSession(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	terms, errs := make([]terminal.Terminal, 6), make([]error, 6)
	var servers sync.WaitGroup
	for i := range terms {
		b := server(t, h)
		servers.Go(func() { terms[i], errs[i] = b.Active(t.Context(), true) })
	}
	servers.Wait()
	check(t, errors.Join(errs...))
	for _, term := range terms {
		equal(t, "the session", term.Info().Hook, terms[0].Info().Hook)
	}
}

func TestOpenAndList(t *testing.T) {
	t.Parallel()
	h, b, own := active(t)
	dir := filepath.Dir(h.Write("api/file", ""))
	api := must(b.Open(t.Context(), terminal.OpenOptions{Name: "api", Cwd: dir}))(t)
	submit(t, api, `printf '\033]2;The API\a'; echo "up"ward; sleep 100`)
	awaitProgram(t, api, "sleep")
	testenv.WaitFor(t, tail(t, api), "upward")
	for _, want := range []string{"agent", "agent-2"} {
		equal(t, "the name", must(b.Open(t.Context(), terminal.OpenOptions{}))(t).Info().ID, want)
	}
	list := must(b.List(t.Context()))(t)
	if len(list) != 4 {
		t.Fatalf("the list is %+v", list)
	}
	equal(t, "a busy session", list[2], terminal.Listing{ID: "api", Title: "The API", Cwd: dir, Program: "sleep", TTY: api.Info().TTY})
	equal(t, "an idle session", list[3], terminal.Listing{ID: "main", Cwd: h.Dir, TTY: own.Info().TTY})

	_, err := b.Open(t.Context(), terminal.OpenOptions{Name: "api"})
	wantError(t, err, "already open")
	_, err = b.Open(t.Context(), terminal.OpenOptions{Cwd: filepath.Join(dir, "file")})
	wantError(t, err, "not a folder")
}

func TestBadNames(t *testing.T) {
	t.Parallel()
	b := server(t, testenv.NewHome(t))
	for _, name := range []string{"../x", "a/b", `a\b`, "/tmp", ".", "..", "-x", "a b", "a\x00", "\xff", "Active", strings.Repeat("n", 65)} {
		_, err := b.Open(t.Context(), terminal.OpenOptions{Name: name})
		wantError(t, err, "name")
		_, err = b.Find(t.Context(), name)
		equal(t, name+" being not found", errors.Is(err, terminal.ErrNotFound), true)
	}
}

func TestChoiceOfShell(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	_, err := server(t, h, withShell("/no/such/shell")).Active(t.Context(), true)
	wantError(t, err, "/no/such/shell does not exist")
	_, err = server(t, h, withShell(h.Write("notes", "not a program"))).Active(t.Context(), true)
	wantError(t, err, "--shell")
	equal(t, "the folders left", len(must(filepath.Glob(h.Dirs.Sessions()+"/[a-z]*"))(t)), 0)

	zsh := testenv.Need(t, "zsh")
	term := must(server(t, h, withShell(""), func(c *pty.Config) { c.Env = append(c.Env, "SHELL="+zsh) }).Active(t.Context(), true))(t)
	await(t, term, "zsh", func(s terminal.Status) bool { return s.Shell.Kind == "zsh" })
}

func TestActiveFollowsTheKeyboard(t *testing.T) {
	t.Parallel()
	h, b, main := active(t)
	join := func(name string, opts holder.JoinOptions) *holder.Viewer {
		must(b.Open(t.Context(), terminal.OpenOptions{Name: name}))(t)
		v := must(holder.Join(t.Context(), h.Dirs, name, opts))(t)
		t.Cleanup(v.Close)
		v.Next()
		return v
	}
	activeID := func() string { return must(b.Active(t.Context(), false))(t).Info().ID }

	join("watched", holder.JoinOptions{ReadOnly: true})
	equal(t, "the active session", activeID(), main.Info().ID)
	one := join("one", holder.JoinOptions{})
	two := join("two", holder.JoinOptions{})
	equal(t, "the active session", activeID(), "two")
	one.Type([]byte("x"))
	testenv.WaitFor(t, activeID, "one")
	one.Close()
	testenv.WaitFor(t, activeID, "two")
	two.Close()
	testenv.WaitFor(t, activeID, "main")
}

func TestNeverTheCallersSession(t *testing.T) {
	t.Parallel()
	h, _, _ := active(t)
	v := must(holder.Join(t.Context(), h.Dirs, "main", holder.JoinOptions{}))(t)
	defer v.Close()
	v.Next()
	b := server(t, h, func(c *pty.Config) { c.Env = append(c.Env, "TERMBRIDGE_SESSION=main") })
	_, err := b.Find(t.Context(), "main")
	wantError(t, err, "client itself runs in it")
	beside := must(b.Active(t.Context(), true))(t)
	equal(t, "the active session", beside.Info().ID, "main-2")
	equal(t, "its own name", run(t, beside, "echo $TERMBRIDGE_SESSION"), "main-2")
	list := must(b.List(t.Context()))(t)
	equal(t, "the list", fmt.Sprint(list[0].Caller, list[1].Caller), "true false")
}

func TestLongHomeAndPermissions(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	dirs := home.Under(filepath.Join(h.Dir, strings.Repeat("long", 40), strings.Repeat("path", 40)))
	t.Cleanup(func() { check(t, holder.KillAll(context.WithoutCancel(t.Context()), dirs)) })
	long := func(c *pty.Config) { c.Dirs, c.Shell = dirs, "bash" }
	must(server(t, h, long).Active(t.Context(), true))(t)
	term := must(server(t, h, long).Find(t.Context(), "main"))(t)
	equal(t, "the output", run(t, term, "echo hi"), "hi")
	check(t, filepath.Walk(dirs.State, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %s", filepath.Base(path), info.Mode())
		}
		return err
	}))
}

func TestEndedSessionsArePruned(t *testing.T) {
	t.Parallel()
	_, b, live := active(t)
	long := time.Now().Add(-2 * time.Hour)
	old := must(b.Open(t.Context(), terminal.OpenOptions{Name: "old"}))(t)
	recent := must(b.Open(t.Context(), terminal.OpenOptions{Name: "recent"}))(t)
	check(t, errors.Join(old.Kill(t.Context()), recent.Kill(t.Context())))
	check(t, errors.Join(os.Chtimes(old.Info().Dir, long, long), os.Chtimes(live.Info().Dir, long, long)))
	must(b.Open(t.Context(), terminal.OpenOptions{}))(t)
	for term, want := range map[terminal.Terminal]bool{old: false, recent: true, live: true} {
		_, err := os.Stat(term.Info().Dir)
		equal(t, term.Info().ID+" being kept", err == nil, want)
	}
}

func TestSessionLimit(t *testing.T) {
	t.Parallel()
	b := server(t, testenv.NewHome(t), unchecked(t))
	var terms []terminal.Terminal
	for range holder.MaxSessions {
		terms = append(terms, must(b.Open(t.Context(), terminal.OpenOptions{}))(t))
	}
	_, err := b.Active(t.Context(), true)
	wantError(t, err, "64 sessions are open")
	for _, term := range terms {
		equal(t, "the session's name", run(t, term, "echo $TERMBRIDGE_SESSION"), term.Info().ID)
	}
	equal(t, "the list's length", len(must(b.List(t.Context()))(t)), holder.MaxSessions)
	check(t, terms[0].Kill(t.Context()))
	must(b.Active(t.Context(), true))(t)
}

//go:build unix

package pty_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/test/testenv"
	"termbridge/internal/text/transcript"
	"termbridge/pty"
)

func TestHookReports(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bash", "zsh", "fish"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, _, term := active(t, withShell(testenv.Need(t, name)))
			first := await(t, term, "a prompt", func(s terminal.Status) bool {
				return s.Shell.AtPrompt && must(term.Front(t.Context()))(t).Editing()
			})
			equal(t, "the cwd", first.Shell.Cwd, h.Dir)
			equal(t, "Unwatched", first.Unwatched, true)

			// Output cannot pass for a report without the nonce.
			check(t, term.Write(t.Context(), `printf '\033]133;T;prompt;1.1;bash;1;9;;/\a'; sh -c 'exit 7'`+"\r"))
			next := await(t, term, "the next prompt", func(s terminal.Status) bool { return s.Shell.Prompts > first.Shell.Prompts })
			equal(t, "the exit status", *next.Shell.Exit, 7)
		})
	}
}

func TestOutputIsKeptWhileItRunsAndAfter(t *testing.T) {
	t.Parallel()
	_, _, term := active(t)
	cmd := submit(t, term, `seq 1 100; printf 'Name: '; read name; echo "hi $name"`)
	var numbers strings.Builder
	for n := 1; n <= 100; n++ {
		fmt.Fprintln(&numbers, n)
	}
	testenv.Eventually(t, "the question", func() (string, bool) {
		live := must(term.Output(t.Context()))(t)
		text := must(transcript.OpenLive(term.Info().Dir, cmd.ID, live.Settled, live.Text))(t)
		defer text.Close()
		saw := text.Slice(0, text.Size())
		return saw, saw == numbers.String()+"Name: "
	})
	screen := must(term.Screen(t.Context()))(t)
	equal(t, "the cursor", *screen.Cursor, terminal.Cursor{Row: 39, Column: 6})

	check(t, term.Write(t.Context(), "Ada\r"))
	await(t, term, "the end", func(s terminal.Status) bool { return s.Shell.Command.Phase == shell.Ended })
	want := numbers.String() + "Name: Ada\nhi Ada\n"
	equal(t, "the output", output(t, term, cmd), want)
	equal(t, "Output", must(term.Output(t.Context()))(t), terminal.Live{Settled: int64(len(want))})
}

func TestSubmitCompletesTheCommandBefore(t *testing.T) {
	t.Parallel()
	_, _, term := active(t)
	first := submit(t, term, "echo so far; sleep 100")
	awaitProgram(t, term, "sleep")
	testenv.WaitFor(t, func() string { return must(term.Output(t.Context()))(t).Text }, "so far")
	submit(t, term, "true")
	equal(t, "the first output", output(t, term, first), "so far\n")
}

func TestKeysArriveAsBytes(t *testing.T) {
	t.Parallel()
	_, _, term := active(t)
	cmd := submit(t, term, "stty raw -echo; head -c 3 | od -An -tx1; stty sane")
	awaitProgram(t, term, "head")
	check(t, term.Write(t.Context(), "\xff\x00\x03"))
	await(t, term, "the end", func(s terminal.Status) bool { return s.Shell.Command.Phase.Done() })
	equal(t, "the input", strings.Join(strings.Fields(output(t, term, cmd)), " "), "ff 00 03")
}

func TestScreenAnswersQueries(t *testing.T) {
	t.Parallel()
	_, _, term := active(t)
	equal(t, "the answer", strings.TrimSpace(run(t, term, `stty raw -echo; printf '\033[5n'; head -c 4 | cut -c 2-; stty sane`)), "[0n")
}

func TestEnvironment(t *testing.T) {
	t.Parallel()
	for locale, want := range map[string]string{"LC_ALL=C": "", "LC_CTYPE=" + testenv.Locale(): testenv.Locale()} {
		_, _, term := active(t, func(c *pty.Config) {
			c.Env = append(c.Env, locale, "TERM=dumb", "TMUX=x", "ITERM_SESSION_ID=x", "TERM_PROGRAM=x", "COLUMNS=7", "KEPT=yes")
		})
		equal(t, "the environment", run(t, term, `echo "$TERM $TERMBRIDGE_SESSION $KEPT [$TMUX$ITERM_SESSION_ID$TERM_PROGRAM$LC_ALL] $LC_CTYPE."`),
			"xterm-256color main yes [] "+want+".")
		equal(t, "the size", run(t, term, "stty size"), "40 120")
		equal(t, "the encoding", run(t, term, "locale charmap"), "UTF-8")
	}
}

func TestExitReachesEveryClient(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]int{
		"seq 1 5000; exit 3":                         3,
		"seq 1 5000; kill -9 $$":                     137,
		"(trap '' HUP; cat <&2 &); seq 1 5000; exit": 0, // a child keeps the pty open
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			h, b, term := active(t)
			idle := must(server(t, h).Find(t.Context(), "main"))(t)
			other := server(t, h)
			late := must(other.Find(t.Context(), "main"))(t)
			check(t, other.Close()) // so it has no connection when the shell exits
			pid := holderOf(t, h, term)

			cmd := submit(t, term, line)
			equal(t, "the status", *awaitClosed(t, term).Exit, want)
			if text := output(t, term, cmd); !strings.Contains(text, "\n4999\n5000\n") {
				t.Errorf("the output ends early, after %d bytes", len(text))
			}
			awaitDeath(t, pid)
			equal(t, "a latecomer's status", *awaitClosed(t, late).Exit, want)
			equal(t, "Write's error", term.Write(t.Context(), "x"), terminal.ErrClosed)

			fresh := must(b.Active(t.Context(), true))(t)
			equal(t, "an idle client's status", *awaitClosed(t, idle).Exit, want)
			equal(t, "the old transcript", output(t, fresh, cmd), "")
			equal(t, "the new session's answer", run(t, fresh, "echo new"), "new")
		})
	}
}

func TestInterruptGetsPastUnreadInput(t *testing.T) {
	t.Parallel()
	for _, lines := range []int{1_000, 200_000} { // within the kernel's buffers, and far past them
		_, _, term := active(t)
		submit(t, term, "stty -echo; sleep 100")
		awaitProgram(t, term, "sleep")
		check(t, term.Write(t.Context(), strings.Repeat(">ran\r", lines)))
		check(t, term.Write(t.Context(), "\x03"))
		awaitProgram(t, term, "dash")
		equal(t, "what the shell ran of it", run(t, term, "ls"), "")
	}
}

func TestUnreadInputIsBounded(t *testing.T) {
	t.Parallel()
	_, _, term := active(t, unchecked(t))
	submit(t, term, "stty raw -echo; sleep 100")
	awaitProgram(t, term, "sleep")
	// Keys that take seconds to reach the holder, as megabytes may on a loaded machine, are refused as stale.
	write := func(mebibytes int) (err error) {
		testenv.Eventually(t, "keys to arrive in time", func() (string, bool) {
			err = term.Write(t.Context(), strings.Repeat("x", mebibytes<<20))
			return fmt.Sprint(err), err == nil || !strings.Contains(err.Error(), "nothing was typed; try again")
		})
		return err
	}
	wantError(t, write(9), "too much")
	check(t, write(5))
	wantError(t, write(5), "not reading")
}

func TestLongInputArrivesWhole(t *testing.T) {
	t.Parallel()
	h, _, term := active(t)
	text := strings.Repeat("0123456789abcde", 20_000)
	submit(t, term, fmt.Sprintf("stty raw -echo; head -c %d >got; stty sane", len(text)+3))
	awaitProgram(t, term, "head")
	check(t, term.Write(t.Context(), text))
	check(t, term.Write(t.Context(), "end"))
	await(t, term, "the end", func(s terminal.Status) bool { return s.Shell.Command.Phase.Done() })
	equal(t, "that it matches", string(must(os.ReadFile(filepath.Join(h.Dir, "got")))(t)) == text+"end", true)
}

func TestFloodCanBeInterrupted(t *testing.T) {
	t.Parallel()
	_, _, term := active(t)
	submit(t, term, "yes")
	testenv.Eventually(t, "a flood", func() (string, bool) { return "", must(term.Output(t.Context()))(t).Settled > 200_000 })
	check(t, term.Write(t.Context(), "\x03"))
	awaitProgram(t, term, "dash")
	equal(t, "the next output", run(t, term, "echo next"), "next")
}

func TestCancelling(t *testing.T) {
	t.Parallel()
	_, _, term := active(t)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := term.Status(ctx, 0, time.Hour)
	equal(t, "a cut wait's error", err, context.DeadlineExceeded)
	equal(t, "a late Write's error", term.Write(ctx, "touch ran\r"), context.DeadlineExceeded)
	equal(t, "the files", run(t, term, "ls"), "")
}

func TestKillEndsJobs(t *testing.T) {
	t.Parallel()
	h, b, term := active(t)
	background := pidIn(t, run(t, term, `(trap '' HUP TERM; exec sleep 100) & echo $!; true`))
	submit(t, term, "trap '' HUP; sleep 100")
	awaitProgram(t, term, "sleep")
	foreground := must(term.Front(t.Context()))(t).Job[0].PID
	pid := holderOf(t, h, term)

	check(t, term.Kill(t.Context()))
	equal(t, "a job being alive", alive(background) || alive(foreground), false)
	equal(t, "Closed", must(term.Status(t.Context(), 0, 0))(t).Closed, true)
	equal(t, "the sessions", len(must(b.List(t.Context()))(t)), 0)
	check(t, term.Kill(t.Context()))
	awaitDeath(t, pid)
}

func TestKilledHolder(t *testing.T) {
	t.Parallel()
	h, b, term := active(t)
	shellPID := pidIn(t, run(t, term, "echo $$"))
	other := server(t, h)
	late := must(other.Find(t.Context(), "main"))(t)
	check(t, other.Close())
	check(t, syscall.Kill(holderOf(t, h, term), syscall.SIGKILL))

	equal(t, "the exit status", awaitClosed(t, term).Exit, nil)
	awaitDeath(t, shellPID)
	must(os.Stat(filepath.Join(term.Info().Dir, "sock")))(t) // stale
	_, err := b.Find(t.Context(), "main")
	equal(t, "that it is not found", errors.Is(err, terminal.ErrNotFound), true)

	fresh := must(b.Active(t.Context(), true))(t)
	if fresh == term || !fresh.Info().Born.After(term.Info().Born) {
		t.Fatal("the dead session came back")
	}
	equal(t, "an old client's error", late.Write(t.Context(), "touch ran\r"), terminal.ErrClosed)
	equal(t, "the files", run(t, fresh, "ls"), "")
}

func TestStoppedHolder(t *testing.T) {
	t.Parallel()
	h, _, term := active(t)
	run(t, term, "true")
	pid := holderOf(t, h, term)
	testenv.Suspend(t, pid)
	wantError(t, term.Write(t.Context(), "touch ran\r"), "not responding")
	check(t, syscall.Kill(pid, syscall.SIGCONT))
	equal(t, "what it typed on waking", run(t, term, "ls"), "")
}

func TestStoppedHolderEndsAWaitAndCanBeKilled(t *testing.T) {
	t.Parallel()
	h, _, term := active(t)
	pid := holderOf(t, h, term)
	testenv.Suspend(t, pid)
	killed := make(chan error)
	go func() {
		_, err := term.Status(t.Context(), 0, time.Hour)
		killed <- errors.Join(err, h.Command("kill", "main").Run())
	}()
	list := string(must(h.Command("list").Output())(t))
	if !strings.Contains(list, "unresponsive") {
		t.Errorf("list printed %q", list)
	}
	if err := <-killed; err == nil || !strings.HasSuffix(err.Error(), "termbridge kill main") {
		t.Errorf("the wait and then the kill gave: %v", err)
	}
	awaitDeath(t, pid)
}

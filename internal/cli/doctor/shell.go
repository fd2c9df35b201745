package doctor

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"time"

	"termbridge/internal/core/session"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
)

const (
	// promptTimeout covers the slowest startup files that anyone puts up with.
	promptTimeout = 15 * time.Second
	// closeTimeout is longer than either back end takes to give up on ending a session.
	closeTimeout = 15 * time.Second
)

// inScratch runs checks with a state folder of their own, which leaves the user's
// sessions, pause and log out of them.
func inScratch(check func(home.Dirs) []finding) []finding {
	root, err := os.MkdirTemp("", "termbridge-doctor")
	if err != nil {
		return []finding{{failed, "Temporary folder", err.Error(), "set TMPDIR (TEMP on Windows) to a folder that you can write to"}}
	}
	defer func() { _ = os.RemoveAll(root) }() // the system clears what is left
	return check(home.Under(root))
}

// roundTrip runs a command in a new session as the agent would, and sees whether the hook carried it.
func roundTrip(ctx context.Context, subject string, backend terminal.Backend, dirs home.Dirs, where terminal.OpenOptions, more ...sessionCheck) []finding {
	m := session.New(backend, session.Options{Dirs: dirs})
	defer func() { _ = m.Close() }() // the finding is what matters
	began := time.Now()
	term, err := backend.Open(ctx, where)
	if err != nil {
		return []finding{{verdict: failed, subject: subject, detail: err.Error()}} // which names the fix
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
		defer cancel()
		_ = term.Kill(ctx) // it may have ended by itself
	}()
	findings := []finding{checkCommand(ctx, subject, m, term, began)}
	for _, check := range more {
		if findings[0].verdict == passed {
			findings = append(findings, check(ctx, m, term)...)
		}
	}
	return findings
}

// A sessionCheck goes on in the session of a round trip that has passed.
type sessionCheck func(context.Context, *session.Manager, terminal.Terminal) []finding

func checkCommand(ctx context.Context, subject string, m *session.Manager, term terminal.Terminal, began time.Time) finding {
	const startupFix = "see that a new shell reaches its prompt unaided: no startup file may ask a question, exit or start tmux"
	token, kind := "doctor-"+rand.Text()[:6], shell.Kind("the shell")
	result, err := m.Run(ctx, session.Run{
		Session: term.Info().ID, Wait: session.Wait{Timeout: new(promptTimeout)}, Tool: "termbridge doctor",
		Compose: func(p session.Place) (shell.Wrapped, error) {
			kind = cmp.Or(p.Kind, kind)
			return shell.Wrapped{Plain: "echo " + token}, nil
		},
	})
	switch {
	case err != nil:
		return finding{failed, subject, err.Error(), startupFix}
	case result.State != session.Finished:
		// Without the screen, which may show anything that the startup files print.
		state := session.Result{State: result.State, Reason: result.Reason, Program: result.Program, Exit: result.Exit}
		return finding{failed, subject, "a command did not run: " + state.Status(), startupFix}
	case strings.TrimSpace(result.Text) != token || result.Exit != nil && *result.Exit != 0:
		return finding{failed, subject, fmt.Sprintf("%s ran echo, but not with the right output and status", kind),
			"look in its startup files for an alias of echo, or a hook that prints around each command"}
	}

	detail := fmt.Sprintf("%s started and ran a command in %d ms", kind, time.Since(began).Milliseconds())
	status, err := term.Status(ctx, 0, 0)
	switch {
	case err != nil:
		return finding{failed, subject, err.Error(), startupFix}
	case status.Shell.Hook != "":
		return finding{verdict: passed, subject: subject, detail: detail + "; the hook loaded"}
	case !kind.Hookable():
		return finding{verdict: passed, subject: subject, detail: detail + "; it has no hook, so commands are typed with a visible marker"}
	}
	return finding{warned, subject, detail + ", but the hook did not load, so commands are typed with a visible marker",
		"look in its startup files for an exec, or for something that replaces all prompt hooks"}
}

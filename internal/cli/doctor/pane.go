package doctor

import (
	"context"
	"strings"

	"termbridge/internal/backend/pane"
	"termbridge/internal/core/session"
	"termbridge/internal/core/terminal"
)

const pleaseReport = "please report this with the whole of this output"

// checkTap tries what makes a pane's output exact, in a session that has run one command.
// Each has a fallback, so none fails the report.
func checkTap(ctx context.Context, m *session.Manager, term terminal.Terminal) []finding {
	run := func(command string) string {
		result, _ := m.Run(ctx, session.Run{ // a failure shows as the wrong text
			Session: term.Info().ID, Wait: session.Wait{Timeout: new(promptTimeout)}, Tool: "termbridge doctor", Command: command,
		})
		return result.Text
	}
	if text := run("seq 3000"); !strings.HasPrefix(text, "1\n2\n") || !strings.HasSuffix(strings.TrimSpace(text), "\n3000") {
		return []finding{{warned, "Output in iTerm2", "it is read from the pane, so what the scrollback drops is lost",
			"use zsh, bash or fish; if you do, " + pleaseReport}}
	}
	findings := []finding{{verdict: passed, subject: "Output in iTerm2", detail: "3,000 lines came through the tap"}}

	// The path is put together, since a command that names it is not tapped.
	direct := run(`sh -c 'dev=/dev; echo direct >$dev/tty'`)
	facts := pane.Learned(ctx, term.Info().Dir)
	switch {
	case strings.TrimSpace(direct) != "direct":
		findings = append(findings, finding{warned, "Text to /dev/tty", "it is missing from results", pleaseReport})
	case facts.NoticesBypass:
		findings = append(findings, finding{verdict: passed, subject: "Text to /dev/tty", detail: "noticed, and read from the pane"})
	default:
		findings = append(findings, finding{warned, "Text to /dev/tty", "not noticed, so the pane is read after every command", pleaseReport})
	}
	if facts.WakeFails {
		findings = append(findings, finding{warned, "Waking zsh", "iTerm2 did not answer a status query in time, so a key is sent instead", pleaseReport})
	} else if facts.WakeWorks {
		findings = append(findings, finding{verdict: passed, subject: "Waking zsh", detail: "it takes commands without a key"})
	}
	return findings
}

// checkShared sees whether iTerm2 ran the command that a new pane was given, in place of its profile's shell.
func checkShared(_ context.Context, _ *session.Manager, term terminal.Terminal) []finding {
	const subject = "Output in a pane of the agent's"
	if !term.Info().OwnsPTY {
		return []finding{{warned, subject, "it is no shared shell, so text to /dev/tty can be lost there too", pleaseReport}}
	}
	return []finding{{verdict: passed, subject: subject, detail: "it is a shared shell, which keeps all"}}
}

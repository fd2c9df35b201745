package keyboard

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// This file is the first contact with a far shell, and the check that it is still the same one.

const (
	// cutLine puts aside any text on the line, in any Unix shell; the i makes sure that there is some. pasteLine brings it back.
	cutLine   = "i\x15"
	pasteLine = "\x19" + shell.Backspace
)

var (
	errNoFarShell   = errors.New("no Unix shell answered there, so the command was not typed; look with read_screen, and use send_keys")
	errGreetingLost = errors.New("the far shell stopped answering, so the command was not typed; try again")
)

// greet learns what the far shell is and where, and loads the hook or the function for marks, in two round trips.
// It returns the screen at the prompt that follows.
func (t *Turn) greet(ctx context.Context, prompt string) (far ledger.FarShell, screen terminal.Screen, err error) {
	var id string
	if err := t.note(func(l *ledger.Ledger) { id = l.NewToken() }); err != nil {
		return far, screen, err
	}
	line := shell.Greeting(id)
	if cols, _ := t.size(); (ansi.StringWidth(prompt)+len(line))%cols == 0 {
		line = " " + line // zsh would add an empty row, which iTerm2's text does not show, and the erasing would miss one
	}
	began := time.Now()
	if err := t.write(ctx, nil, shell.InsertMode+cutLine+line+enter); err != nil {
		return far, screen, err
	}
	// The shell is waiting for the rest, whatever the user or the client does now.
	ctx, cancel := uncancelled(ctx)
	defer cancel()
	var kind shell.Kind
	var row int
	screen, err = t.awaitFar(ctx, line, func(inner terminal.Screen) (ok bool) {
		kind, row, ok = shell.KindIn(inner.Rows, id)
		return ok
	})
	if err != nil {
		return far, screen, err
	}
	far = ledger.FarShell{PID: t.Seen.PID(), After: t.Seen.Ledger.Last.ID, Prompts: t.Seen.Shell.Prompts, RoundTrip: min(time.Since(began), decide.EchoLimit/2)}
	keys := pasteLine
	if kind != shell.Fish {
		keys = t.info.Hook.Introduction(kind, id, greetingRows(screen.Rows[:row]), pasteLine)
	}
	if err := t.writePaced(ctx, keys); err != nil {
		return far, screen, err
	}
	screen, err = t.awaitFar(ctx, keys, func(inner terminal.Screen) (ok bool) {
		next := decide.PromptOf(inner)
		far.Far, row, ok = shell.FarIn(next.Above, id)
		return ok && next.Visible() && !strings.Contains(next.Text, "["+id)
	})
	if errors.Is(err, errNoFarShell) {
		return far, screen, cmp.Or(t.term.Write(ctx, interrupt), errGreetingLost) // the shell may still be reading
	} else if err != nil {
		return far, screen, err
	}
	if screen, err = t.meet(ctx, &far, kind, screen); err != nil {
		return far, screen, err
	}
	above := decide.PromptOf(decide.InnerScreen(screen)).Above
	_, row, _ = shell.FarIn(above, id)
	far.PromptRows = max(len(above)-1-row, 0)
	if shell.NoteIn(above, id, shell.NoteNoHook) {
		far.PromptRows--
	}
	return far, screen, nil
}

// meet completes what is known of a shell that has answered, and judges its new prompt. The user has had time to type.
func (t *Turn) meet(ctx context.Context, far *ledger.FarShell, kind shell.Kind, inner terminal.Screen) (screen terminal.Screen, err error) {
	if err := t.look(ctx); err != nil {
		return screen, err
	}
	far.Kind, far.Streamed = kind, t.Seen.Shell.Far.ID == far.ID
	far.Keys = (kind == shell.Bash || kind == shell.Zsh) && !shell.NoteIn(inner.Rows, far.ID, shell.NoteNoHook)
	err = t.note(func(l *ledger.Ledger) {
		if l.Far = *far; t.Seen.InFarCommand() {
			l.Abandon() // it has started this shell, or never reached its own
		}
	})
	if err != nil {
		return screen, err
	}
	t.greeted = true
	return t.awaitFarPrompt(ctx)
}

// awaitFar reads the far shell's part of the screen until ok accepts it, as long as its connection is in front.
// sent is the keys that the shell is to answer.
func (t *Turn) awaitFar(ctx context.Context, sent string, ok func(terminal.Screen) bool) (inner terminal.Screen, err error) {
	var gone, answered bool
	var echoed time.Time
	_, _, err = t.monitor.AwaitScreen(ctx, decide.SlowAnswerLimit, func(screen terminal.Screen) bool {
		inner = decide.InnerScreen(screen)
		if echoed.IsZero() && !decide.ShowsShellPrompt(screen) { // until then the link may only have stalled
			echoed = time.Now()
		}
		front, err := t.monitor.Front(ctx)
		gone = err == nil && len(front.Job) > 0 && front.Job[0].PID != t.Seen.PID()
		answered = ok(inner)
		return gone || answered || !echoed.IsZero() && time.Since(echoed) > decide.AnswerLimit
	})
	switch {
	case gone:
		return inner, t.connectionGone(ctx, sent)
	case err == nil && !answered:
		return inner, cmp.Or(t.note(func(l *ledger.Ledger) { l.Far.ID = "" }), errNoFarShell)
	}
	return inner, err
}

// greetingHangs reports whether a refusal is over an earlier greeting, whose server has died or given up on the answer.
func greetingHangs(screen terminal.Screen, err error) bool {
	inUse := refusedFor(err, Typing) || refusedFor(err, FarProgram) || refusedFor(err, FullScreen)
	return inUse && shell.AwaitsIntroduction(decide.LastRow(decide.InnerScreen(screen)))
}

// greetingRows counts the rows that the echo of a greeting takes at the end of rows.
func greetingRows(rows []string) int {
	const reach = 20
	squeezed := func(text string) string { return strings.ReplaceAll(text, " ", "") } // a wrap may take a space
	for n := 1; n <= min(len(rows), reach); n++ {
		if strings.Contains(squeezed(strings.Join(rows[len(rows)-n:], "")), squeezed(shell.GreetingStart)) {
			return n
		}
	}
	return 0
}

package session

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"termbridge/internal/shell"
	"termbridge/internal/terminal"
)

const (
	caret     = "^" // types itself in insert modes, and only moves the cursor in vi's command mode
	backspace = "\x7f"
	left      = "\x1b[D"
	right     = "\x1b[C"
	reprint   = "\x12" // Ctrl-R makes a tty without a line editor show its pending line again

	echoedReprint = "^R"

	// echoLimit is how long a typed character may take to show, over a slow link too.
	echoLimit = 2 * time.Second
)

// A prober finds out whether the line of a shell without a hook is empty, by typing a character and
// watching where it lands. It erases what it types, and puts the cursor back.
type prober struct {
	s       *session
	before  []string
	primary bool // the prompt is known to be the shell's first
}

// A spot is where the caret appeared.
type spot struct {
	row           int
	prefix, after string
}

// emptyLine describes a shell whose line is empty, or returns a refusal.
func (s *session) emptyLine(ctx context.Context, t seat) (bareShell, error) {
	var screen terminal.Screen
	var row string
	// A command's end mark comes a moment before the prompt.
	_, err := s.watchScreen(ctx, echoLimit/2, func(now terminal.Screen) bool {
		screen, row = now, promptRow(now)
		_, mark := shell.ParseMark(row)
		return row != "" && !mark || now.Alternate
	})
	if err != nil {
		return bareShell{}, err
	} else if screen.Alternate {
		return bareShell{}, busy(ReasonRunning, t.front.Program(), "A full-screen program or tmux is showing, so output cannot be exact. Use send_keys and read_screen.")
	}
	known := t.ledger.Bare
	if t.atCmdPrompt(screen) {
		return bareShell{PID: t.pid(), Kind: t.kind, Prompt: row}, nil
	}
	plain := t.occupant == bare && !t.front.Editing()
	passed := known.PID == t.pid() && known.Prompt == row
	if passed && (plain || t.occupant == relay && known.Plain) {
		return known, nil
	}
	if err := s.mayType(ctx); err != nil {
		return known, err
	}
	// In a terminal that we have just opened, or at a prompt that has passed before, any prompt will do.
	p := prober{s, screen.Rows, s.Agents && s.starting(t) || passed}
	ctx = context.WithoutCancel(ctx) // a probe that has begun must be undone
	if !plain {
		plain, err = p.edited(ctx, t.kind)
	}
	if plain && err == nil {
		err = p.reprinted(ctx, t.kind, row)
	}
	return bareShell{PID: t.pid(), Kind: t.kind, Prompt: row, Plain: plain}, err
}

// promptRow returns the prompt's row, which a reprint of an empty line leaves above the cursor.
func promptRow(screen terminal.Screen) string {
	for i := len(screen.Rows) - 1; i >= 0 && strings.HasSuffix(screen.Rows[i], echoedReprint); i-- {
		if row := strings.TrimSpace(strings.TrimSuffix(screen.Rows[i], echoedReprint)); row != "" {
			return row
		}
	}
	return lastRow(screen)
}

// unfinished reports whether the prompt may belong to a command that the user has begun.
func (p prober) unfinished(kind shell.Kind, at spot) bool {
	return !p.primary && (shell.Continues(kind, at.prefix) || shell.Asks(at.prefix) ||
		shell.FollowsUnfinished(p.before[:min(at.row, len(p.before))], at.prefix))
}

// edited probes a line editor. The line is empty only if the caret appears, and neither arrow moves it.
// plain is set if there turns out to be no line editor, which behind ssh the tty does not show.
func (p prober) edited(ctx context.Context, kind shell.Kind) (plain bool, err error) {
	first, err := p.try(ctx, "")
	if err != nil {
		return false, err
	}
	if p.unfinished(kind, first) || strings.HasSuffix(first.prefix, caret) || strings.HasPrefix(first.after, caret) {
		return false, typing()
	}
	moves := [][2]string{{left, right}, {right, left}}
	if first.after == "" && first.row >= len(p.before)-1 {
		moves = moves[:1] // nothing follows; and in bash 3.2, Right on an empty line loses the cursor
	}
	for _, arrows := range moves {
		at, err := p.try(ctx, arrows[0])
		switch {
		case err != nil:
			return false, err
		case strings.HasPrefix(at.after, "[[D"):
			return true, p.s.term.Write(ctx, strings.Repeat(backspace, len(left)))
		case at.row != first.row || len([]rune(at.prefix)) != len([]rune(first.prefix)):
			return false, errors.Join(p.s.term.Write(ctx, arrows[1]), typing())
		}
	}
	return false, nil
}

// try presses a key, types the caret, finds it and erases it.
func (p prober) try(ctx context.Context, key string) (spot, error) {
	if err := p.s.term.Write(ctx, key+caret); err != nil {
		return spot{}, err
	}
	var at spot
	shown, err := p.s.watchScreen(ctx, echoLimit, func(screen terminal.Screen) (found bool) {
		at, found = newCaret(p.before, screen.Rows)
		return found && at.after != "[" && at.after != "[[" // not half of an echoed arrow
	})
	if err != nil {
		return at, err
	} else if !shown {
		return at, typing() // vi's command mode, or no echo: Backspace would not undo it
	}
	if err := p.s.term.Write(ctx, backspace); err != nil {
		return at, err
	}
	echoed := strings.Count(key, "\x1b") // an echoed arrow shows as ^[[D
	erased, err := p.s.watchScreen(ctx, echoLimit, func(screen terminal.Screen) bool {
		extra := carets(screen.Rows) - carets(p.before)
		return extra <= 0 || extra == echoed && strings.HasPrefix(at.after, "[[D")
	})
	if err == nil && !erased {
		err = typing()
	}
	return at, err
}

// reprinted probes a tty that does its own line editing.
func (p prober) reprinted(ctx context.Context, kind shell.Kind, row string) error {
	if shell.Continues(kind, row) || !shell.LooksLikePrompt(row) {
		return typing()
	}
	if err := p.s.term.Write(ctx, reprint+caret); err != nil {
		return err
	}
	var pending string
	shown, err := p.s.watchScreen(ctx, echoLimit, func(screen terminal.Screen) bool {
		pending = lastRow(screen)
		return strings.HasSuffix(pending, caret) && !strings.HasPrefix(pending, row) // on a row of its own
	})
	if err := errors.Join(err, p.s.term.Write(ctx, backspace)); err != nil {
		return err
	}
	if !shown || pending != caret {
		return typing()
	}
	return nil
}

func carets(rows []string) int { return strings.Count(strings.Join(rows, ""), caret) }

// newCaret finds the first caret that was not there before.
func newCaret(before, after []string) (spot, bool) {
	if carets(after) <= carets(before) {
		return spot{}, false
	}
	for row, text := range after {
		var old []rune
		if row < len(before) {
			old = []rune(before[row])
		}
		runes := []rune(text)
		for col, r := range runes {
			if string(r) == caret && (col >= len(old) || old[col] != r) && !slices.Contains(before, text) {
				return spot{row, string(runes[:col]), string(runes[col+1:])}, true
			}
		}
	}
	return spot{}, false
}

// watchScreen reads the screen until ok accepts it, and reports whether that happened in time.
func (s *session) watchScreen(ctx context.Context, limit time.Duration, ok func(terminal.Screen) bool) (bool, error) {
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; ; pause = min(2*pause, max(s.Poll, 50*time.Millisecond)) {
		if err := sleep(ctx, pause); err != nil {
			return false, err
		}
		screen, err := s.term.Screen(ctx)
		if err != nil {
			return false, err
		}
		if done := ok(screen); done || time.Now().After(deadline) {
			return done, nil
		}
	}
}

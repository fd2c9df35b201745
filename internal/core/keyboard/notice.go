package keyboard

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// This file tells the user, beside a line that waits for their Enter, whose it is and why it waits.

// size returns the terminal's, or that of a small one where it cannot be read.
func (k *Keyboard) size() (cols, rows int) {
	if cols, rows, ok := tty.Size(k.info.TTY); ok {
		return cols, rows
	}
	return 80, 20
}

func (k *Keyboard) tall(command string) bool {
	cols, rows := k.size()
	return shell.Tall(command, cols, rows)
}

// postNotice arranges the notice of a command that is about to go on an empty line, and returns what is to go there.
func (t *Turn) postNotice(line EmptyLine, text, rule string) (string, error) {
	notice := shell.Notice{Command: text, Rule: rule, Tall: t.tall(text)}
	if !line.hooked || line.isFar() {
		t.showAbove(notice)
		return text, nil
	}
	return text + notice.Reminder(), t.book.DiskError(t.info.Hook.Post(notice))
}

// noticeKeys shows the notice of a line that was typed key by key, unless that would cut a wrapped line in two.
func (t *Turn) noticeKeys(ctx context.Context, d draft, rule string) {
	if d.reader != decide.ShellPrompt {
		return
	}
	screen, echoed, _ := t.monitor.AwaitScreen(ctx, decide.PromptDelay, func(screen terminal.Screen) bool {
		return strings.Contains(screen.LastLine, strings.TrimSpace(d.Text))
	})
	if cols, _ := t.size(); echoed && ansi.StringWidth(screen.LastLine) < cols {
		t.showAbove(shell.Notice{Rule: rule})
	}
}

// showAbove inserts a notice above the cursor's row, for a shell that has no hook to print it.
// The line editor moves its cursor by relative steps, so it goes on undisturbed.
func (k *Keyboard) showAbove(notice shell.Notice) {
	const roomBelow = "\x1bD\x1bM" // down and up again, which scrolls if this is the last row
	cols, _ := k.size()
	var out strings.Builder
	text := strings.ReplaceAll(strings.Join(notice.Lines(), "\n"), "\t", "    ")
	for row := range strings.SplitSeq(ansi.Hardwrap(text, cols-1, true), "\n") {
		out.WriteString(roomBelow + ansi.SaveCursor + "\r" + ansi.InsertLine(1) + row + ansi.RestoreCursor + "\x1bD")
	}
	_ = tty.Print(k.info.TTY, out.String()) // the line itself is still shown, and the agent is told to ask
}

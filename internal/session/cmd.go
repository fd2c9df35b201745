package session

import (
	"context"
	"strings"

	"termbridge/internal/shell"
	"termbridge/internal/terminal"
)

// checkCmd makes sure of a prompt that cmd has reported. It also shows one
// before each line that a batch file echoes, and only the screen tells them apart.
func (s *session) checkCmd(ctx context.Context, t seat) (occupant, error) {
	if !t.running() && (t.front.Child == "" || t.front.Child == "cmd") {
		return bare, nil
	}
	screen, err := s.term.Screen(ctx)
	known := t.ledger.Bare.Prompt
	switch {
	case err != nil:
		return program, err
	case t.running() && t.promptIsBack(screen):
		return bare, nil
	case t.running():
		return program, nil
	case strings.Contains(cursorLine(screen), t.Shell.Cwd+">"), known != "" && strings.HasPrefix(lastRow(screen), known):
		return bare, nil // the child is a window, or in the background
	}
	return settling, nil
}

// atCmdPrompt reports whether the cursor stands behind cmd's usual prompt.
func (t seat) atCmdPrompt(screen terminal.Screen) bool {
	return t.kind == shell.Cmd && lastRow(screen) != "" && strings.HasSuffix(cursorLine(screen), t.Shell.Cwd+">")
}

// cursorLine returns the cursor's row, behind as many rows as a long path may have wrapped from.
func cursorLine(screen terminal.Screen) string {
	const reach = 3
	if lastRow(screen) == "" || screen.Cursor == nil {
		return lastRow(screen)
	}
	row := screen.Cursor.Row
	return strings.Join(screen.Rows[max(row-reach, 0):row+1], "")
}

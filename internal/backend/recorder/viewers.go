package recorder

import "github.com/charmbracelet/x/ansi"

// CommandStart undoes the modes that a pane's last command may have left. It is drawn by itself
// ahead of each command's bytes, so a viewer also knows by it where one starts.
const CommandStart = ansi.ResetModeCursorKeys + ansi.ShowCursor + ansi.ResetStyle

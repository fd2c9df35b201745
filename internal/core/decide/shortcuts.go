package decide

import (
	"strings"

	"termbridge/internal/core/terminal"
	"termbridge/internal/text/lazy"
)

var (
	// shortcutRow matches how a watcher or a dev server offers its keys: "Press w to show more", "press h + enter to show help".
	shortcutRow = lazy.MustCompile(`(?i)\bpress \S+(?: \+ enter)? (?:to|for) (?:show|quit|exit|stop|trigger|re-?run|restart|reload|help)\b`)
	// holdsUp matches a row that asks for a key before the work goes on.
	holdsUp = lazy.MustCompile(`(?i)\?|\b(?:any key|continue|confirm|proceed|accept)\b`)
)

// OffersShortcuts reports whether a screen ends in a list of keys that nobody has to press, as that of jest --watch does.
func OffersShortcuts(screen terminal.Screen) bool {
	last := strings.TrimSpace(screen.LastLine)
	return shortcutRow.MatchString(last) && !holdsUp.MatchString(last)
}

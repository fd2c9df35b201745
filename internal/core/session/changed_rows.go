package session

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// A screenText is the text of a whole screen as the agent has it, after masking, or "" if it may not have one.
// Only then can a result give just the rows that changed.
type screenText string

// takeKnownScreen returns the screen that the agent last got, and forgets it. So a call that fails or is cancelled, and
// another that runs at the same time, is followed by a whole screen.
func (s *session) takeKnownScreen() (p screenText) {
	s.remember(func(t *knowledge) { p, t.screen = t.screen, "" })
	return p
}

// noteKnownScreen is called with each result as it is returned.
func (s *session) noteKnownScreen(ctx context.Context, r Result) {
	s.remember(func(t *knowledge) {
		switch {
		case ctx.Err() == nil && (r.Changed != "" || r.Text != "" && r.Text == string(r.wholeScreen)):
			t.screen = r.wholeScreen
		case r.Text != "":
			t.screen = ""
		}
	})
}

// smallScreen is the length up to which a screen is given whole, since that is easier to read.
const smallScreen = 400

// showChanges replaces a whole screen in r with the rows that differ from the one that the agent last got, if those are much shorter.
func (r *Result) showChanges(old screenText) {
	if old == "" || r.Text != string(r.wholeScreen) || len(r.Text) <= smallScreen {
		return
	}
	before, after := strings.Split(string(old), "\n"), strings.Split(r.Text, "\n")
	if scrolled(before, after) {
		return
	}
	var numbers, rows []string
	for i := range max(len(before), len(after)) {
		if row := rowAt(after, i); row != rowAt(before, i) {
			numbers = append(numbers, strconv.Itoa(i+1))
			rows = append(rows, strings.TrimRight(fmt.Sprintf("%d: %s", i+1, row), " "))
		}
	}
	changed, text := strings.Join(numbers, ","), strings.Join(rows, "\n")
	if len(rows) == 0 {
		changed = "none"
	}
	if len(changed)+len(text) <= len(r.Text)/2 {
		r.Changed, r.Text = changed, text
	}
}

func rowAt(rows []string, i int) string {
	if i >= len(rows) {
		return ""
	}
	return rows[i]
}

// scrolled reports whether more rows have moved by some one distance than have stayed. A row that
// fits both, as one of an editor's tildes does, counts for neither.
func scrolled(before, after []string) bool {
	for shift := 1 - len(after); shift < len(before); shift++ {
		lead := 0
		for i, row := range after {
			moved, stayed := i+shift >= 0 && row == rowAt(before, i+shift), row == rowAt(before, i)
			if row != "" && moved && !stayed {
				lead++
			} else if row != "" && stayed && !moved {
				lead--
			}
		}
		if lead > 0 {
			return true
		}
	}
	return false
}

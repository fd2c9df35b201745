// Package signals tells the person what the agent is doing, through their terminal's tab and its notifications,
// and reads what programs say of themselves in the same way: by OSC 7501, the Program Status Protocol.
// It does no I/O and reads no clock.
package signals

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// ID names our record among a tab's. Without one, clearing it would clear every program's.
const ID = "termbridge"

// textLimit is the most characters of a message, which is about what a notification shows.
const textLimit = 300

// A Signal is what the tab shows. The zero value is nothing.
type Signal struct {
	State   ansi.ProgramState      `json:"state,omitempty"`
	Kind    ansi.ProgramStatusKind `json:"kind,omitempty"`
	Message string                 `json:"message,omitempty"`
}

// An Update is a change of Signal.
type Update struct {
	Signal
	// Notification is set when the person has just come to be needed.
	Notification string `json:"notification,omitempty"`
	// Bell is set if nobody else has rung for that.
	Bell bool `json:"bell,omitempty"`
}

// Then merges u, which was never sent, with a later Update.
func (u Update) Then(later Update) Update {
	if later.Notification == "" && later.State == ansi.ProgramStateBlocked {
		later.Notification, later.Bell = u.Notification, u.Bell
	}
	return later
}

// A Terminal says which sequences a terminal program is known to take.
type Terminal struct {
	// Mute is set for one that would print an unknown sequence as text.
	Mute bool
	// Notifies is set for one that shows OSC 9 as a notification.
	Notifies bool
}

// Identify goes by the names that a terminal gives itself: in TERM, TERM_PROGRAM, LC_TERMINAL or its version.
func Identify(names ...string) (t Terminal) {
	for _, name := range names {
		name = strings.ToLower(name)
		t.Mute = t.Mute || name == "linux" || name == "dumb"
		t.Notifies = t.Notifies || slices.ContainsFunc([]string{"iterm", "kitty", "ghostty", "warp", "cmux"}, func(known string) bool {
			return strings.Contains(name, known)
		})
	}
	return t
}

// Sequences returns what tells a terminal of an Update, under a record's id. The bell is left to the caller.
func (t Terminal) Sequences(id string, u Update) string {
	if t.Mute {
		return ""
	}
	out := ansi.ClearProgramStatusID(id)
	if u.State != "" {
		out = ansi.SetProgramStatus(ansi.ProgramStatus{State: u.State, Kind: u.Kind, ID: id, App: ID, Message: Plain(u.Message)})
	}
	if t.Notifies && u.Notification != "" {
		out += ansi.Notify(ID + ": " + Plain(u.Notification)) // a text that began with a number would be another command
	}
	return out
}

// Plain makes one short line of a text, with nothing that a terminal would act on.
func Plain(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
	return fmt.Sprintf("%.*s", textLimit, strings.Join(words, " "))
}

package applescript

import (
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// maxContents is how many UTF-16 units of a pane's text are fetched, from its end.
	// A profile with unlimited scrollback has no bound of its own.
	maxContents = 2 << 20
	// maxReply holds that much text with every unit escaped.
	maxReply = 6*maxContents + 1024
)

// The requests that the Bridge itself must tell apart. bridge.js has them all.
const (
	opPing   = "ping"
	opWrite  = "write"
	opLaunch = "launch"
	opWindow = "window"
	opTab    = "tab"
	opSplit  = "split"
	opClose  = "close"
)

type request struct {
	Serial int     `json:"serial"`
	Op     string  `json:"op"`
	Pane   Address `json:"pane,omitzero"`
	Text   string  `json:"text,omitempty"`
	Limit  int     `json:"limit,omitempty"`
}

// changes reports whether doing the request twice would differ from doing it once.
func (r request) changes() bool {
	return r.Op == opWrite || r.Op == opWindow || r.Op == opTab || r.Op == opSplit || r.Op == opClose
}

// encode returns ASCII, so that no read in the script can split a character.
func (r request) encode() []byte {
	text, _ := json.Marshal(r) // strings and numbers cannot fail
	out := make([]byte, 0, len(text))
	for _, c := range string(text) {
		if c < utf8.RuneSelf {
			out = append(out, byte(c))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}

// A grid holds one property of every pane, by window and tab.
type grid [][][]string

type reply struct {
	Serial  int          `json:"serial"`
	Stopped bool         `json:"stopped"`
	Error   *scriptError `json:"error"`
	Text    string       `json:"text"`
	Windows []int        `json:"windows"`
	IDs     grid         `json:"ids"`
	TTYs    grid         `json:"ttys"`
	Names   grid         `json:"names"`
}

func parseReply(line []byte, serial int) (reply, error) {
	var r reply
	if err := json.Unmarshal(line, &r); err != nil || r.Serial != serial {
		return reply{}, fmt.Errorf("osascript gave an answer that makes no sense (%.80q); %s", line, tryAgain)
	}
	return r, nil
}

func (r reply) err() error {
	switch {
	case r.Error != nil:
		return r.Error
	case r.Stopped:
		return ErrStopped
	}
	return nil
}

// panes flattens a listing. Each property is an Apple Event of its own, so they
// disagree in shape, and ok is false, when a pane opened or closed between two.
func (r reply) panes(described bool) (panes []Pane, ok bool) {
	if len(r.Windows) != len(r.IDs) || described && (!r.IDs.fits(r.TTYs) || !r.IDs.fits(r.Names)) {
		return nil, false
	}
	for w, tabs := range r.IDs {
		for t, ids := range tabs {
			for i, id := range ids {
				p := Pane{Address: Address{Window: r.Windows[w], Tab: t, ID: id}}
				if described {
					p.TTY, p.Name = r.TTYs[w][t][i], r.Names[w][t][i]
				}
				if id != "" {
					panes = append(panes, p)
				}
			}
		}
	}
	return panes, true
}

func (g grid) fits(other grid) bool {
	return slices.EqualFunc(g, other, func(a, b [][]string) bool {
		return slices.EqualFunc(a, b, func(a, b []string) bool { return len(a) == len(b) })
	})
}

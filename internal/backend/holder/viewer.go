package holder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"termbridge/internal/core/signals"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/sys/ptyproc"
)

// JoinOptions say what kind of viewer joins.
type JoinOptions struct {
	// ReadOnly makes the holder ignore the viewer's keys and size.
	ReadOnly bool         `json:"readOnly,omitempty"`
	Size     ptyproc.Size `json:"size,omitzero"`
	// Owner ends the session when this viewer goes, unless another has a keyboard.
	Owner bool `json:"owner,omitempty"`
	// Answers says that the viewer's terminal is to answer programs' queries, in place of the holder's screen.
	Answers bool `json:"answers,omitempty"`
	// Device is the path of the viewer's terminal, by which a pane is known to show this session.
	Device string `json:"device,omitempty"`
	// Unasked is for a window that termbridge opened. Nobody counts as being there until they type.
	Unasked bool `json:"unasked,omitempty"`
	// Hidden is for a viewer that is on nobody's screen, so the session does not count as watched.
	Hidden bool `json:"hidden,omitempty"`
}

// An EventKind is what an Event says.
type EventKind int

// A stream starts with Resized and Snapshot. A viewer that falls behind gets those again.
const (
	Resized   EventKind = iota + 1 // the session now has Size
	Snapshot                       // Data brings a terminal in its first state up to date: history, screen and modes
	Printed                        // Data is the session's output
	Ended                          // the session is over, with Exit unless its holder was killed
	Signalled                      // the tab is to show Update
)

// An Event is one step of a viewer's stream.
type Event struct {
	Kind   EventKind
	Data   []byte
	Size   ptyproc.Size
	Exit   *int
	Update signals.Update
}

// A Viewer is a person's window on a session. One goroutine may call Next while others call the rest.
type Viewer struct {
	client *Client
	link   *link
}

// Join connects a viewer to the session of that name. Its error may wrap terminal.ErrNotFound.
func Join(ctx context.Context, dirs home.Dirs, name string, opts JoinOptions) (*Viewer, error) {
	c, err := Connect(ctx, dirs, name)
	if err != nil {
		return nil, err
	}
	defer c.Release()
	return c.Join(ctx, opts)
}

// Join connects a viewer to this session. If that has ended, the viewer's one event says how.
func (c *Client) Join(ctx context.Context, opts JoinOptions) (*Viewer, error) {
	l, err := c.take(ctx)
	if errors.Is(err, terminal.ErrClosed) {
		return &Viewer{client: c}, nil
	} else if err != nil {
		return nil, err
	}
	v := &Viewer{client: c, link: l}
	if err := l.SetDeadline(time.Time{}); err != nil {
		l.drop()
		return nil, fmt.Errorf("joining session %s: %w", c.info.Name, err)
	}
	v.send(jsonFrame(kindJoin, opts))
	return v, nil
}

// Session returns what never changes about the session.
func (v *Viewer) Session() Info { return v.client.info }

// Next waits for the next event. There is none after Ended, which is also what
// it returns once the viewer has been closed.
func (v *Viewer) Next() Event {
	for v.link != nil {
		k, body, err := readFrame(v.link.r)
		if err != nil {
			break
		}
		switch k {
		case kindSnapshot:
			return Event{Kind: Snapshot, Data: body}
		case kindPrinted:
			return Event{Kind: Printed, Data: body}
		case kindSize:
			if e := (Event{Kind: Resized}); json.Unmarshal(body, &e.Size) == nil {
				return e
			}
		case kindUpdate:
			if e := (Event{Kind: Signalled}); json.Unmarshal(body, &e.Update) == nil {
				return e
			}
		case kindEnded:
			var final status
			_ = json.Unmarshal(body, &final) // the session is over, even if we cannot tell how
			return Event{Kind: Ended, Exit: final.Exit}
		}
	}
	return Event{Kind: Ended, Exit: v.client.folder.ending(v.client.info.Born).Exit}
}

// Type sends what the viewer's terminal sent. Unless it is the one to answer queries, the holder takes out its replies.
func (v *Viewer) Type(input []byte) {
	for part := range slices.Chunk(input, sendSize) {
		v.send(frame(kindKeys, part))
	}
}

// Resize gives the viewer's new size, which the session has whenever this viewer was the last to type.
func (v *Viewer) Resize(size ptyproc.Size) { v.send(jsonFrame(kindSize, size)) }

// Hide changes JoinOptions.Hidden.
func (v *Viewer) Hide(hidden bool) { v.send(jsonFrame(kindHidden, hidden)) }

// Close disconnects, and wakes Next.
func (v *Viewer) Close() {
	if v.link != nil {
		v.link.drop()
	}
}

func (v *Viewer) send(f []byte) {
	if v.link != nil {
		_, _ = v.link.Write(f) // Next reports a connection that has failed
	}
}

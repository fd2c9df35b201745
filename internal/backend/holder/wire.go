package holder

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/core/signals"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/ptyproc"
)

// A session outlives the release that started it, so no kind or field ever changes
// its meaning. A holder answers a request that it does not know with kindError;
// unknown fields, and unknown kinds in a viewer's streams, are ignored.
const protocolVersion = 1

// A frame is its kind (one byte), its body's length (four, big-endian) and its body.
const (
	headerSize = 5
	maxBody    = 16 << 20
)

type kind byte

// Each side starts with kindHello. A client then sends one request at a time, and gets
// kindReply or kindError. Bodies are JSON unless they are said to be bytes.
const (
	kindHello kind = 1 // hello
	kindReply kind = 2
	kindError kind = 3 // bytes: the message
	kindEnded kind = 4 // status; the last frame on every connection, asked for or not

	kindStatus  kind = 10 // statusRequest, for a status
	kindFront   kind = 11 // for a tty.Front
	kindType    kind = 12 // typeRequest, a newline, and its keys as bytes
	kindOutput  kind = 13 // for a live
	kindScreen  kind = 14 // for a grid
	kindTail    kind = 15 // a count, for lines
	kindKill    kind = 16 // answered by kindEnded, and the end of the stream when the holder has gone
	kindSummary kind = 17 // for a Summary
	kindJoin    kind = 18 // JoinOptions; answered by the first frames of a viewer's stream
	kindSignal  kind = 19 // signalRequest

	kindSnapshot kind = 30 // to a viewer, bytes
	kindPrinted  kind = 31 // to a viewer, bytes
	kindSize     kind = 32 // either way, ptyproc.Size
	kindKeys     kind = 33 // from a viewer, bytes
	kindHidden   kind = 34 // from a viewer, the new JoinOptions.Hidden
	kindUpdate   kind = 35 // to a viewer, a signals.Update

	// A pane's holder cannot type or read the pane, so a server does, and tells it. It has no
	// kindFront, kindType or kindSummary, and kindKill ends only the holder.
	kindPrepare kind = 50 // for a Piping
	kindExpect  kind = 51 // expectRequest, for whether the pane is to be read first
	kindDrop    kind = 52 // a shell.Command that was not typed after all
	kindEcho    kind = 53 // keys that the tty is about to echo
	kindReading kind = 54 // a recorder.Reading, for a recorder.Request
)

type hello struct {
	Version int  `json:"version"`
	Info    Info `json:"info,omitzero"` // from the holder
}

// Info is what never changes about a session.
type Info struct {
	Name     string     `json:"name"`
	Hook     shell.Hook `json:"hook"` // its Dir is the session's folder
	Born     time.Time  `json:"born"`
	ForAgent bool       `json:"agents,omitempty"`
	Holder   int        `json:"holder"` // process ids
	Shell    int        `json:"shell"`
	Device   string     `json:"device,omitempty"`
	// Notice is what the agent should know about how the session was started.
	Notice string `json:"notice,omitempty"`
}

type statusRequest struct {
	Seen uint64        `json:"seen"`
	Wait time.Duration `json:"wait"`
}

type typeRequest struct {
	// Keys stay out of the JSON, or decoding a long paste would use up the holder's time to answer.
	Keys    []byte         `json:"-"`
	Command *shell.Command `json:"command,omitempty"`
	// Expires is when the client gives up. A holder that was stopped until then types nothing.
	Expires time.Time `json:"expires"`
	// IfUserKeys, if set, is what status.UserKeys must still be.
	IfUserKeys *uint64 `json:"ifTyped,omitempty"`
}

type expectRequest struct {
	Command shell.Command `json:"command"`
	// Piped says that the terminal is writing to the pipe, or is about to.
	Piped bool `json:"piped,omitempty"`
}

// A PaneStatus is what a pane's holder tells beside the shell's state.
type PaneStatus struct {
	Wanted    recorder.Request `json:"wanted,omitempty"`
	Submitted time.Time        `json:"submitted,omitzero"`
	// Streaming is set while the holder's screen is drawn by the command's bytes, and Bypassed if the pane may show more.
	Streaming bool `json:"streaming,omitempty"`
	Bypassed  bool `json:"bypassed,omitempty"`
	// These are as in tap.Tap, once there is one.
	StandbyPID    int  `json:"understudy,omitempty"`
	NoticesBypass bool `json:"noticesBypass,omitempty"`
}

type typeReply struct {
	// Overtaken says that a person's key came first, so nothing was typed.
	Overtaken bool `json:"overtaken,omitempty"`
}

// status, live and grid convert to package terminal's types. They are spelled out
// here so that a change there cannot silently change the wire.
type (
	status struct {
		Shell         shell.State           `json:"shell"`
		Editing       bool                  `json:"editing,omitempty"` // read by a server that was started before an upgrade
		Closed        bool                  `json:"closed,omitempty"`
		Exit          *int                  `json:"exit,omitempty"`
		Unwatched     bool                  `json:"unwatched,omitempty"`
		UserKeys      uint64                `json:"typed,omitempty"`
		PrintedAt     time.Time             `json:"printed,omitzero"`
		ProgramStatus signals.ProgramStatus `json:"reported,omitzero"`
		Pane          PaneStatus            `json:"pane,omitzero"`
	}
	live struct {
		Settled int64            `json:"settled"`
		Text    string           `json:"text"`
		User    *userLive        `json:"user,omitempty"`
		Wanted  recorder.Request `json:"wanted,omitempty"`
	}
	userLive struct {
		Hook    string `json:"hook"`
		Number  int    `json:"number"`
		Settled int64  `json:"settled"`
		Text    string `json:"text"`
	}
	grid struct {
		Rows        []string `json:"rows"`
		Alternate   bool     `json:"alternate,omitempty"`
		Row         int      `json:"row"`
		Column      int      `json:"column"`
		Highlighted []int    `json:"highlighted,omitempty"`
		Repainted   bool     `json:"repainted,omitempty"`
		AppCursor   bool     `json:"appCursor,omitempty"`

		LastLine string `json:"lastLine,omitempty"`
		Selected string `json:"selected,omitempty"`
	}
)

func (s status) public() terminal.Status {
	return terminal.Status{
		Shell: s.Shell, Closed: s.Closed, Exit: s.Exit, Unwatched: s.Unwatched, UserKeys: s.UserKeys, PrintedAt: s.PrintedAt, ProgramStatus: s.ProgramStatus,
	}
}

func (g grid) public() terminal.Screen {
	return terminal.Screen{
		Rows: g.Rows, LastLine: g.LastLine, Alternate: g.Alternate, Cursor: &terminal.Cursor{Row: g.Row, Column: g.Column},
		Highlighted: g.Highlighted, Selected: g.Selected, Repainted: g.Repainted, AppCursor: g.AppCursor,
	}
}

// A Summary is a session at one moment, as a list shows it. What it is doing is for package decide
// to say, so the "state" and "program" that an earlier holder sends are ignored; those names must not be reused.
type Summary struct {
	Info
	Cwd     string       `json:"cwd"`
	Title   string       `json:"title,omitempty"`
	Size    ptyproc.Size `json:"size"`
	Viewers int          `json:"viewers,omitempty"`
	// TypedAt is when a person last typed or joined. It is zero unless one is there with a keyboard.
	TypedAt time.Time `json:"typed,omitzero"`
	// Attachments are the viewers that said which terminal they are on.
	Attachments []Attachment `json:"attachments,omitempty"`
	// Used is when anyone last typed, the agent included.
	Used   time.Time `json:"used"`
	Paused bool      `json:"-"`
	// Unresponsive is set when its holder does not answer, so that only its name is known.
	Unresponsive bool `json:"-"`
}

// An Attachment is one viewer's terminal.
type Attachment struct {
	Device string `json:"device"`
	// TypedAt is when its person last typed or joined. It is zero in a window where they have yet to type.
	TypedAt time.Time `json:"typed,omitzero"`
}

func frame(k kind, body []byte) []byte {
	f := append(make([]byte, 0, headerSize+len(body)), byte(k))
	return append(binary.BigEndian.AppendUint32(f, uint32(len(body))), body...)
}

// jsonFrame takes only this file's types, which always marshal.
func jsonFrame(k kind, message any) []byte {
	body, _ := json.Marshal(message)
	return frame(k, body)
}

func typeFrame(r typeRequest) []byte {
	head, _ := json.Marshal(r)
	return frame(kindType, slices.Concat(head, []byte("\n"), r.Keys))
}

func readFrame(r io.Reader) (kind, []byte, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(header[1:])
	if size > maxBody {
		return 0, nil, fmt.Errorf("a message of %d bytes is over the limit of %d", size, maxBody)
	}
	body := make([]byte, size)
	_, err := io.ReadFull(r, body)
	return kind(header[0]), body, err
}

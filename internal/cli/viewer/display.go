package viewer

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/shell"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/text/screen"
)

const (
	// noticeTime is long enough to read a line.
	noticeTime = 4 * time.Second
	// lull is a pause in output long enough that we are not in the middle of a redraw.
	lull = 50 * time.Millisecond
)

// A display writes a session's stream to a terminal. It keeps a model of that terminal,
// so that it can undo the session's modes even when the holder is gone.
type display struct {
	mu     sync.Mutex
	out    io.Writer
	model  *screen.Screen // nil before the first snapshot
	size   ptyproc.Size   // the terminal's; zero if unknown
	mirror *screen.Screen // the session's own screen, at its size; nil when model is
	// session is the size of the next snapshot.
	session ptyproc.Size
	painted bool // the terminal shows a painting of the mirror
	// sequence is the stream since its last ESC, while that is kept from the terminal.
	sequence []byte
	// answer sends input as if from the terminal.
	answer func([]byte)

	nonce         string // signs the shell's reports
	followsFolder bool
	folder        string // where the shell last was
	moved         string // the same, until the terminal has been told of it

	// A session's screen fills the terminal, so the notice lies over one of its rows for a while.
	notice      string
	noticeUntil time.Time
	noticeTimer *time.Timer
	uncover     []byte // set while it is showing: the bytes that put the row back
}

func newDisplay(out io.Writer, size ptyproc.Size, notice string) *display {
	return &display{out: out, size: size, notice: notice, noticeUntil: time.Now().Add(noticeTime)}
}

func (d *display) draw(e holder.Event) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hideNotice()
	var out []byte
	switch {
	case e.Kind == holder.Resized:
		out = d.resizeSession(e.Size.Cells())
	case e.Kind == holder.Snapshot:
		out = d.startOver(e.Data)
	case d.model != nil:
		out = d.relay(e.Data)
	}
	_, err := d.out.Write(append(out, d.announceFolder()...))
	d.updateNoticeIn(lull)
	return err
}

// report takes an OSC sequence from the mirror.
func (d *display) report(payload []byte) {
	r, ok := shell.ParseOSC(string(payload), d.nonce)
	if !ok {
		return
	}
	d.mirror.ResetRepainted()
	if r.Hook != "" && r.Cwd != d.folder && d.followsFolder {
		d.folder, d.moved = r.Cwd, r.Cwd
	}
}

// answerUnseen takes the mirror's answer to a query. A terminal that is being painted never sees the query itself.
func (d *display) answerUnseen(answer []byte) {
	if d.needsPainting() && d.answer != nil {
		d.answer(answer)
	}
}

// startOver returns what takes the terminal from its present state to the snapshot's.
func (d *display) startOver(snapshot []byte) []byte {
	undo := d.undo()
	d.painted = false
	d.mirror = screen.New(d.session.Cols, d.session.Rows, screen.Hooks{OSC: d.report, Reply: d.answerUnseen})
	d.model = screen.New(d.session.Cols, d.session.Rows, screen.Hooks{})
	_, _ = d.mirror.Write(snapshot) // a screen takes anything
	_, _ = d.model.Write(snapshot)
	d.mirror.ResetRepainted()
	if size := cmp.Or(d.size, d.session); size != d.session {
		// At the session's size, the snapshot would leave the cursor on the wrong row, or the prompt scrolled away.
		d.model.Resize(size.Cols, size.Rows)
		snapshot = d.model.Snapshot()
	}
	return slices.Concat(undo, snapshot, d.paintIf(d.needsPainting()))
}

// undo returns what resets the session's modes, and moves to a line below its text.
func (d *display) undo() []byte {
	if d.model == nil {
		return nil
	}
	undo := d.model.Restore()
	_, _ = d.model.Write(undo)
	if row, column := d.model.Cursor(); row < len(d.model.Rows()) {
		undo = fmt.Appendf(undo, "\x1b[%dH\r\n", len(d.model.Rows()))
	} else if column > 0 {
		undo = append(undo, '\r')
	}
	return undo
}

// restore is the last use of a display.
func (d *display) restore() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hideNotice()
	_, _ = d.out.Write(d.undo()) // if the terminal is gone, there is nothing to restore
	d.model, d.mirror, d.notice = nil, nil, ""
}

func (d *display) resize(size ptyproc.Size) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if size == d.size || size == (ptyproc.Size{}) {
		return
	}
	d.hideNotice()
	d.size = size
	if d.model != nil {
		d.model.Resize(size.Cols, size.Rows)
		_, _ = d.out.Write(d.paintIf(d.painted)) // the next draw reports a failure
	}
}

func (d *display) updateNoticeIn(delay time.Duration) {
	switch {
	case d.notice == "":
	case d.noticeTimer == nil:
		d.noticeTimer = time.AfterFunc(delay, d.updateNotice)
	default:
		d.noticeTimer.Reset(delay)
	}
}

func (d *display) updateNotice() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hideNotice()
	left := time.Until(d.noticeUntil)
	if left <= 0 || d.notice == "" || d.model == nil {
		d.notice = ""
		return
	}
	// The bottom row if it is free, or else the top one, which is the furthest from the work.
	_, row := d.model.Size()
	text := ""
	if cursor, _ := d.model.Cursor(); len(d.model.Rows()) == row || cursor == row-1 {
		row = 1
		if rows := d.model.Rows(); len(rows) > 0 {
			text = rows[0]
		}
	}
	if cols, _ := d.model.Size(); len(d.notice)+2 <= cols {
		_, _ = d.out.Write(overwrite(row, "\x1b[7m "+d.notice+" ")) // the next draw reports a failure
		d.uncover = overwrite(row, text)
	}
	d.updateNoticeIn(left)
}

func (d *display) hideNotice() {
	if d.uncover != nil {
		_, _ = d.out.Write(d.uncover) // the next draw reports a failure
		d.uncover = nil
	}
}

// overwrite replaces a row, counted from 1, and leaves the cursor and its colours as they were.
func overwrite(row int, text string) []byte {
	return fmt.Appendf(nil, "\x1b7\x1b[%dH\x1b[m\x1b[2K%s\x1b8", row, text)
}

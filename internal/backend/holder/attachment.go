package holder

import (
	"bufio"
	"encoding/json"
	"errors"
	"net"
	"os"
	"slices"
	"time"

	"termbridge/internal/core/signals"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/text/screen"
)

const (
	// A viewer that falls this far behind skips to a fresh snapshot. The terminal that a
	// session was started in gets more room, since its scrollback is the person's record.
	maxBacklog      = 1 << 20
	maxOwnerBacklog = 8 << 20
	// interruptBacklog is the most that still scrolls by after a person's Ctrl-C.
	interruptBacklog = 256 << 10
	// sendSize bounds what is on its way to a viewer, and so can no longer be skipped.
	sendSize = 64 << 10
	// sequenceGap is how long the rest of an escape sequence may take, before its start counts as keys.
	sequenceGap = 15 * time.Millisecond
)

// An attachment is the holder's side of one viewer. It is guarded by the session's lock.
type attachment struct {
	JoinOptions
	filter  inputFilter
	typedAt time.Time

	frames  []queuedFrame // to be sent
	backlog int           // their size
	behind  bool          // frames were dropped, so a snapshot is due
	wake    chan struct{}
	update  *signals.Update // to be sent
	// fallback is the screen's answers to the queries in the output that is being rendered, if this terminal is to answer them.
	fallback []byte
}

type queuedFrame struct {
	data     []byte // shared with other attachments
	fallback []byte // for the program, if the frame is dropped and the terminal never sees its queries
}

// enqueue needs s.mu.
func (s *session) enqueue(v *attachment, f []byte) {
	v.frames, v.backlog, v.fallback = append(v.frames, queuedFrame{f, v.fallback}), v.backlog+len(f), nil
	limit := maxBacklog
	if v.Owner {
		limit = maxOwnerBacklog
	}
	if v.behind || v.backlog > limit {
		s.skipAhead(v)
	}
	v.nudge()
}

// skipAhead drops what a viewer has yet to be sent, and answers the queries in it. It needs s.mu.
func (s *session) skipAhead(v *attachment) {
	for _, f := range v.frames {
		if f.fallback != nil {
			s.keyboard.answer(f.fallback)
		}
	}
	v.frames, v.backlog, v.behind = nil, 0, true
	v.nudge()
}

func (v *attachment) nudge() {
	select {
	case v.wake <- struct{}{}:
	default:
	}
}

// broadcast needs s.mu.
func (s *session) broadcast(k kind, body []byte) {
	var f []byte
	for _, v := range s.attachments {
		if v.behind {
			continue
		}
		if f == nil {
			f = frame(k, body)
		}
		s.enqueue(v, f)
	}
}

// host serves a viewer until it leaves, or has been sent all of an ended session.
func (s *session) host(conn net.Conn, r *bufio.Reader, request []byte) {
	v := &attachment{behind: true, wake: make(chan struct{}, 1)}
	if json.Unmarshal(request, &v.JoinOptions) != nil {
		return
	}
	v.ReadOnly = v.ReadOnly || s.pane != nil // its keyboard is its terminal's
	v.Size, v.Owner = usable(v.Size), v.Owner && !v.ReadOnly
	if !v.Unasked {
		v.typedAt = time.Now()
	}
	s.mu.Lock()
	s.attachments = append(s.attachments, v)
	if shown := s.beacon.shown; shown.State != "" && s.pane == nil {
		v.signal(signals.Update{Signal: shown})
	}
	if v.Owner {
		s.conns[conn] = ownerFarewell
	}
	s.attachmentsChanged()
	s.mu.Unlock()

	gone := make(chan struct{})
	go func() {
		s.takeInput(r, v)
		close(gone)
	}()
	s.feed(conn, v, gone)
	_ = conn.SetReadDeadline(time.Now()) // wakes takeInput, unless the connection is closed anyway
	<-gone

	s.mu.Lock()
	s.skipAhead(v)
	s.attachments = slices.DeleteFunc(s.attachments, func(other *attachment) bool { return other == v })
	s.attachmentsChanged()
	abandoned := v.Owner && s.lastTypist() == nil
	s.mu.Unlock()
	if abandoned {
		go s.console.HangUp()
	}
}

// feed sends a viewer its frames. Only this goroutine waits for a slow one.
func (s *session) feed(conn net.Conn, v *attachment, gone <-chan struct{}) {
	for {
		ended := s.hasEnded()
		if batch := s.nextBatch(v); len(batch) > 0 {
			if ended {
				s.mu.Lock()
				s.dismiss(conn) // renews the deadline, so a viewer that keeps reading gets everything
				s.mu.Unlock()
			}
			if _, err := batch.WriteTo(conn); err != nil {
				return
			}
			continue
		}
		if ended {
			return
		}
		select {
		case <-v.wake:
		case <-s.ended:
		case <-gone:
			if !s.hasEnded() {
				return
			}
		}
	}
}

func (s *session) nextBatch(v *attachment) (batch net.Buffers) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if v.behind {
		v.behind = false
		s.noteShown()
		batch = net.Buffers{jsonFrame(kindSize, s.size)}
		k := kindSnapshot
		for part := range slices.Chunk(s.screen.Snapshot(), maxBody) {
			batch, k = append(batch, frame(k, part)), kindPrinted
		}
		return batch
	}
	if v.update != nil {
		batch, v.update = append(batch, jsonFrame(kindUpdate, v.update)), nil
	}
	for size := 0; len(v.frames) > 0 && size < sendSize; {
		f := v.frames[0].data
		batch, size = append(batch, f), size+len(f)
		v.frames[0], v.frames, v.backlog = queuedFrame{}, v.frames[1:], v.backlog-len(f)
	}
	return batch
}

// takeInput handles a viewer's frames until its connection fails.
func (s *session) takeInput(r *bufio.Reader, v *attachment) {
	// The rest of a sequence may never come, and a lone Escape looks like the start of one.
	flush := time.AfterFunc(sequenceGap, func() { s.keysFrom(v, nil) })
	defer flush.Stop()
	for {
		k, body, err := readFrame(r)
		switch {
		case err != nil:
			return
		case k == kindHidden:
			s.hide(v, body)
		case v.ReadOnly:
		case k == kindKeys && len(body) > 0:
			flush.Stop()
			if unfinished := s.keysFrom(v, body); unfinished {
				flush.Reset(sequenceGap)
			}
			clear(body) // it may have been a password
		case k == kindSize:
			s.sizeFrom(v, body)
		}
	}
}

// keysFrom types what a viewer's terminal sent or, given nil, what the filter has held back.
func (s *session) keysFrom(v *attachment, input []byte) (unfinished bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v.filter.answering = v == s.answerer()
	keys, typing := v.filter.pass(input)
	if typing {
		v.typedAt = time.Now()
		s.userKeys, s.used = s.userKeys+1, v.typedAt
		if modes := s.console.Modes(); modes == nil || modes.Echo { // otherwise all that follows is output
			s.recorder.Keyed(v.typedAt)
		}
		s.fitTypist()
	}
	if len(keys) == 1 && v.backlog > interruptBacklog && s.console.Interrupts(keys[0]) {
		s.skipAhead(v)
	}
	if len(keys) > 0 && errors.Is(s.keyboard.press(keys), errUnread) {
		s.enqueue(v, frame(kindPrinted, []byte("\a"))) // as a terminal does when its input is full
	}
	s.noteKeys(keys)
	return len(v.filter.held) > 0
}

func (s *session) sizeFrom(v *attachment, body []byte) {
	var size ptyproc.Size
	if json.Unmarshal(body, &size) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	v.Size = usable(size)
	s.fitTypist()
}

func (s *session) hide(v *attachment, body []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = json.Unmarshal(body, &v.Hidden) // a bad frame changes nothing
}

// viewers counts those that a person can see. It needs s.mu.
func (s *session) viewers() (n int) {
	for _, v := range s.attachments {
		if !v.Hidden {
			n++
		}
	}
	return n
}

// lastTypist returns the viewer with a keyboard who last typed or joined, or nil. It needs s.mu.
func (s *session) lastTypist() (last *attachment) {
	for _, v := range s.attachments {
		if !v.ReadOnly && (last == nil || v.typedAt.After(last.typedAt)) {
			last = v
		}
	}
	return last
}

// answerer returns the viewer whose terminal answers programs' queries, or nil if the screen does.
// While another person's size is the session's, its answers would be wrong. It needs s.mu.
func (s *session) answerer() *attachment {
	for _, v := range s.attachments {
		fits := v.Size == ptyproc.Size{} || v.Size.Cells() == s.size.Cells()
		if v.Answers && !v.ReadOnly && fits {
			return v
		}
	}
	return nil
}

// answerQuery takes the screen's answer to a program's query. It needs s.mu.
func (s *session) answerQuery(answer []byte) {
	if cursorReport(answer) {
		for _, v := range s.attachments {
			v.filter.cursorQueries++
		}
	}
	if typist := s.lastTypist(); typist != nil {
		answer = typist.filter.colours.correct(answer)
	}
	if v := s.answerer(); v != nil && !v.behind {
		v.fallback = append(v.fallback, answer...)
		return
	}
	s.keyboard.answer(answer)
}

// attachmentsChanged needs s.mu.
func (s *session) attachmentsChanged() {
	if s.hasEnded() {
		return
	}
	s.needed = time.Now()
	// If this fails, the session is still there by name; it just does not become the active one.
	if marker := s.folder.file(attendedFile); s.lastTypist() == nil {
		_ = os.Remove(marker)
	} else {
		_ = os.WriteFile(marker, nil, 0o600)
	}
	s.fitTypist()
}

// fitTypist gives the session its last typist's size. The agent's own session gets
// its first size back when people leave. It needs s.mu.
func (s *session) fitTypist() {
	var size ptyproc.Size
	if v := s.lastTypist(); v != nil {
		size = v.Size
	} else if s.spec.ForAgent {
		size = s.spec.Size
	}
	if size == (ptyproc.Size{}) || size == s.size || s.hasEnded() {
		return
	}
	s.setSize(size)
	s.console.Resize(size)
}

// setSize resizes the screen, and tells the viewers. It needs s.mu.
func (s *session) setSize(size ptyproc.Size) {
	s.size = size
	s.screen.Resize(size.Cols, size.Rows)
	s.broadcast(kindSize, jsonFrame(kindSize, size)[headerSize:])
}

// usable cuts a size down to our limits, and returns zero for a terminal that does not know its own.
func usable(size ptyproc.Size) ptyproc.Size {
	if size.Cols < 2 || size.Rows < 1 {
		return ptyproc.Size{}
	}
	size.Cols, size.Rows = min(size.Cols, screen.MaxCols), min(size.Rows, screen.MaxRows)
	return size
}

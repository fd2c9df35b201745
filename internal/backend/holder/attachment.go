package holder

import (
	"bufio"
	"encoding/json"
	"errors"
	"net"
	"slices"
	"time"

	"termbridge/internal/core/signals"
	"termbridge/internal/sys/ptyproc"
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

	frames        []queuedFrame // to be sent
	backlog       int           // their size
	needsSnapshot bool          // frames were dropped, so a snapshot is due
	wake          chan struct{}
	update        *signals.Update // to be sent
	// fallback holds our own answers to the queries in the output that is being rendered.
	// The program gets them if this terminal should answer, but never sees that output.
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
	if v.needsSnapshot || v.backlog > limit {
		s.skipAhead(v)
	}
	v.wakeSender()
}

// skipAhead drops what a viewer has yet to be sent, and answers the queries in it. It needs s.mu.
func (s *session) skipAhead(v *attachment) {
	for _, f := range v.frames {
		if f.fallback != nil {
			s.keyboard.answer(f.fallback)
		}
	}
	v.frames, v.backlog, v.needsSnapshot = nil, 0, true
	v.wakeSender()
}

func (v *attachment) wakeSender() {
	select {
	case v.wake <- struct{}{}:
	default:
	}
}

// broadcast needs s.mu.
func (s *session) broadcast(k kind, body []byte) {
	var f []byte
	for _, v := range s.attachments {
		if v.needsSnapshot {
			continue
		}
		if f == nil {
			f = frame(k, body)
		}
		s.enqueue(v, f)
	}
}

// serveViewer serves a viewer until it leaves, or has been sent all of an ended session.
func (s *session) serveViewer(conn net.Conn, r *bufio.Reader, request []byte) {
	v := &attachment{needsSnapshot: true, wake: make(chan struct{}, 1)}
	if json.Unmarshal(request, &v.JoinOptions) != nil {
		return
	}
	v.ReadOnly = v.ReadOnly || s.pane != nil // its keyboard is its terminal's
	v.Size, v.Owner = clampSize(v.Size), v.Owner && !v.ReadOnly
	if !v.Unasked {
		v.typedAt = time.Now()
	}
	s.mu.Lock()
	s.attachments = append(s.attachments, v)
	if shown := s.signals.shown; shown.State != "" && s.pane == nil {
		v.signal(signals.Update{Signal: shown})
	}
	if v.Owner {
		s.conns[conn] = ownerLingerLimit
	}
	s.attachmentsChanged()
	s.mu.Unlock()

	gone := make(chan struct{})
	go func() {
		s.takeInput(r, v)
		close(gone)
	}()
	s.sendFrames(conn, v, gone)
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

// sendFrames sends a viewer its frames. Only this goroutine waits for a slow one.
func (s *session) sendFrames(conn net.Conn, v *attachment, gone <-chan struct{}) {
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
	if v.needsSnapshot {
		v.needsSnapshot = false
		s.noteSnapshotSent()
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
		s.userKeys, s.usedAt = s.userKeys+1, v.typedAt
		// Behind a wrapper such as Kiro's, an inner tty echoes. With no echo at all, what follows is output.
		if modes := s.console.Modes(); modes == nil || modes.Echo || modes.Relaying() {
			s.recorder.Keyed(v.typedAt)
		}
		s.useTypistsSize()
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
	v.Size = clampSize(size)
	s.useTypistsSize()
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

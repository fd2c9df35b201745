package holder

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"time"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/shell"
)

const (
	// farewell is how long a client that has stopped reading can keep an ended session's holder.
	farewell = 2 * time.Second
	// ownerFarewell is that for the terminal the session was started in, which may be behind a slow
	// link and whose scrollback is the person's record. A killed session does not wait so long.
	ownerFarewell = time.Minute
	// acceptPause keeps a holder that is out of descriptors from spinning.
	acceptPause = 50 * time.Millisecond
	// quickCommand is how long news of a command's start is held back, so that one reply can tell of its end too.
	quickCommand = 5 * time.Millisecond
	// drainTimeout outlasts the recorder's own wait for the last bytes of a pane's command.
	drainTimeout = 3500 * time.Millisecond
)

// startAccepting takes clients until the present listener is closed.
func (s *session) startAccepting() {
	listener := s.listener
	s.serving.Go(func() { s.accept(listener) })
}

func (s *session) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptPause)
		default:
			s.serving.Go(func() { s.serve(conn) })
		}
	}
}

// dismiss wakes the goroutine that serves conn, to say that the session has ended. It needs s.mu.
func (s *session) dismiss(conn net.Conn) {
	patience := s.conns[conn]
	if s.killed {
		patience = farewell
	}
	// These fail only on a connection that is closed already.
	_ = conn.SetReadDeadline(time.Now())
	_ = conn.SetWriteDeadline(time.Now().Add(patience))
}

// serve answers one client until it leaves or the session ends.
func (s *session) serve(conn net.Conn) {
	s.mu.Lock()
	s.conns[conn] = farewell
	if s.hasEnded() {
		s.dismiss(conn)
	}
	s.mu.Unlock()

	s.converse(conn)

	s.mu.Lock()
	if !s.hasEnded() {
		delete(s.conns, conn)
		s.mu.Unlock()
		_ = conn.Close() // the client has gone
		return
	}
	s.mu.Unlock()
	// The connection closes when this process exits, which is how a client can wait for that.
	_, _ = conn.Write(jsonFrame(kindEnded, s.final))
}

func (s *session) converse(conn net.Conn) {
	if _, err := conn.Write(jsonFrame(kindHello, hello{Version: protocolVersion, Info: s.info})); err != nil {
		return
	}
	r := bufio.NewReader(conn)
	if k, _, err := readFrame(r); err != nil || k != kindHello {
		return
	}
	for {
		k, body, err := readFrame(r)
		if err != nil {
			return
		}
		switch k {
		case kindJoin:
			s.host(conn, r, body)
			return
		case kindKill:
			s.kill()
			<-s.ended
			return
		}
		result, err := s.answer(k, body)
		// Keys can end the session before their reply is out, and their sender must hear that they were typed.
		if s.hasEnded() && (k != kindType || err != nil) {
			return
		}
		if _, err := conn.Write(replyFrame(result, err)); err != nil {
			return
		}
	}
}

func replyFrame(result any, err error) []byte {
	if err != nil {
		return frame(kindError, []byte(err.Error()))
	}
	reply := jsonFrame(kindReply, result)
	if len(reply) > maxBody {
		return frame(kindError, fmt.Appendf(nil, "that is over %d MiB of text; ask for less", maxBody>>20))
	}
	return reply
}

func (s *session) answer(k kind, body []byte) (any, error) {
	s.Record(func(*recorder.Recorder, time.Time) {
		if s.restore(); s.pane != nil {
			s.pane.readReports() // in case the system has not told us of them yet
		}
	})
	switch k {
	case kindStatus:
		return withRequest(body, s.awaitStatus)
	case kindOutput:
		return s.live(), nil
	case kindScreen:
		return s.grid(), nil
	case kindTail:
		return withRequest(body, s.tail)
	case kindSignal:
		return withRequest(body, s.takeNotice)
	}
	if s.pane != nil {
		return s.pane.answer(k, body)
	}
	switch k {
	case kindFront:
		return s.console.Front(), nil
	case kindType:
		head, keys, _ := bytes.Cut(body, []byte("\n"))
		return withRequest(head, func(r typeRequest) (typeReply, error) {
			r.Keys = keys
			return s.typeKeys(r)
		})
	case kindSummary:
		return s.summary(), nil
	}
	return nil, fmt.Errorf("session %s was started by an older termbridge, which cannot do that; open a new session", s.info.Name)
}

func withRequest[Request, Reply any](body []byte, handle func(Request) (Reply, error)) (any, error) {
	var request Request
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, fmt.Errorf("bad request: %w", err)
	}
	return handle(request)
}

func (s *session) awaitStatus(r statusRequest) (status, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.needed = time.Now()
	s.await(min(r.Wait, longestWait), func() bool { return s.progress.seq != r.Seen || s.progress.wanted == recorder.ReadNow })
	if submitted, _ := s.recorder.Checkpoint(); r.Wait > 0 {
		s.await(min(r.Wait, quickCommand-time.Since(submitted.Submitted)), func() bool { return s.recorder.State().Command.Phase.Done() })
	}
	return s.status(), nil
}

// await waits up to a limit for the session's progress to satisfy done. It needs s.mu, and lets go of it meanwhile.
func (s *session) await(limit time.Duration, done func() bool) {
	for deadline := time.Now().Add(limit); !done() && !s.hasEnded() && time.Now().Before(deadline); {
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-s.ended:
		case <-time.After(time.Until(deadline)):
		}
		s.mu.Lock()
	}
}

func (s *session) typeKeys(r typeRequest) (typeReply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if now.After(r.Expires) {
		return typeReply{}, errors.New("the session was too slow to answer, so nothing was typed; try again")
	}
	if r.IfUserKeys != nil && *r.IfUserKeys != s.userKeys {
		return typeReply{Overtaken: true}, nil
	}
	var run cmdRun
	if r.Command != nil && s.recorder.State().Kind == shell.Cmd {
		r.Keys, run = splitStatements(r.Keys)
	}
	// The lock keeps the shell's response from being rendered before the command is known.
	if err := s.keyboard.press(r.Keys); err != nil {
		return typeReply{}, err
	}
	if r.Command != nil {
		s.cmd = run
		s.record(func(rec *recorder.Recorder, now time.Time) { rec.Submit(*r.Command, now) })
	}
	s.noteKeys(r.Keys)
	s.used, s.needed = now, now
	return typeReply{}, nil
}

func (s *session) live() live {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.await(drainTimeout, func() bool { return !s.progress.draining })
	now := s.recorder.Live()
	return live{Settled: now.Settled, Text: now.Text, User: (*userLive)(now.User), Wanted: s.progress.wanted}
}

func (s *session) grid() grid {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := recorder.Grid(s.screen)
	return grid{
		Rows: g.Rows, LastLine: g.LastLine, Alternate: g.Alternate, Row: g.Cursor.Row, Column: g.Cursor.Column,
		Highlighted: g.Highlighted, Selected: g.Selected, Repainted: g.Repainted, AppCursor: g.AppCursor,
	}
}

func (s *session) tail(n int) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.screen.Tail(max(n, 0)), nil
}

func (s *session) summary() Summary {
	front := s.console.Front()
	s.mu.Lock()
	defer s.mu.Unlock()
	sum := Summary{
		Info: s.info, Cwd: cmp.Or(s.recorder.State().Cwd, front.Cwd, s.spec.Cwd), Title: s.screen.Title(),
		Size: s.size, Viewers: s.viewers(), Used: s.used,
	}
	if typist := s.lastTypist(); typist != nil {
		sum.TypedAt = typist.typedAt
	}
	for _, v := range s.attachments {
		if v.Device != "" {
			sum.Attachments = append(sum.Attachments, Attachment{Device: v.Device, TypedAt: v.typedAt})
		}
	}
	return sum
}

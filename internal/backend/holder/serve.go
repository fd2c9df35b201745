package holder

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"time"
)

const (
	// lingerLimit is how long a client that has stopped reading can keep an ended session's holder.
	lingerLimit = 2 * time.Second
	// ownerLingerLimit is the same for the terminal the session was started in, which may be behind a slow
	// link and whose scrollback is the person's record. A killed session does not wait so long.
	ownerLingerLimit = time.Minute
	// acceptPause keeps a holder that is out of descriptors from spinning.
	acceptPause = 50 * time.Millisecond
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
		patience = lingerLimit
	}
	// These fail only on a connection that is closed already.
	_ = conn.SetReadDeadline(time.Now())
	_ = conn.SetWriteDeadline(time.Now().Add(patience))
}

// serve answers one client until it leaves or the session ends.
func (s *session) serve(conn net.Conn) {
	s.mu.Lock()
	s.conns[conn] = lingerLimit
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
			s.serveViewer(conn, r, body)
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

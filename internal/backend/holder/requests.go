package holder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/shell"
)

// This file answers the requests of wire.go. serve.go handles the connections.

const (
	// quickCommand is how long news of a command's start is held back, so that one reply can tell of its end too.
	quickCommand = 5 * time.Millisecond
	// drainTimeout outlasts the recorder's own wait for the last bytes of a pane's command.
	drainTimeout = 3500 * time.Millisecond
)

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
	s.neededAt = time.Now()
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
	s.usedAt, s.neededAt = now, now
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
		Size: s.size, Viewers: s.viewers(), Used: s.usedAt,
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

package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"termbridge/internal/text/excerpt"
)

// This file adds to a result what has happened in the other sessions. news.go finds that out.

const (
	// newsWait is how long a result waits for the other sessions. News that comes later goes into the next one.
	newsWait = time.Second
	// newsLimit ends a look at a session that does not answer. Until then no result waits for that session again.
	newsLimit = time.Minute
	// alsoRoom is the most characters that one result spends on news, and errorRoom on the text of an error.
	alsoRoom  = 500
	errorRoom = 100
)

// used returns the sessions that this server's calls have gone to, unless a result has said that they ended.
func (m *Manager) used() (sessions []*session) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.sessions {
		if t := s.agentKnows(); t.news.used && !t.toldEnd {
			sessions = append(sessions, s)
		}
	}
	slices.SortFunc(sessions, func(a, b *session) int { return cmp.Compare(a.label(), b.label()) })
	return sessions
}

// mentionOthers fills r.Also. own is the session that r is about, if any.
func (m *Manager) mentionOthers(ctx context.Context, own *session, r *Result) {
	others := slices.DeleteFunc(m.used(), func(s *session) bool { return s == own })
	if len(others) == 0 {
		return
	}
	gatherAllNews(ctx, others)
	room := min(alsoRoom, ResultLimit-excerpt.Length(r.String())-len(` also=""`))
	var items []string
	for _, s := range others {
		n := s.agentKnows().news.pending
		if n == (news{}) {
			continue
		}
		item := s.label() + " " + m.describeNews(n, r)
		if room -= len(strconv.QuoteToASCII(item)); room < 0 {
			break // it stays pending
		}
		s.remember(func(t *knowledge) {
			if t.news.pending == n { // or another call has just taken it
				t.news.pending, items = news{}, append(items, item)
			}
		})
	}
	r.Also = strings.Join(items, "; ")
}

// gatherAllNews looks at sessions side by side, so that one which hangs holds up no other.
func gatherAllNews(ctx context.Context, sessions []*session) {
	sessions = slices.DeleteFunc(slices.Clone(sessions), func(s *session) bool {
		h := s.agentKnows().news
		return h.closed || h.wasIdle && s.Hook.HistoryLength() == h.idleLength
	})
	done := make(chan struct{}, len(sessions))
	for _, s := range sessions {
		go func() {
			limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), newsLimit)
			defer cancel()
			s.gatherNews(limited)
			done <- struct{}{}
		}()
	}
	waiting, cancel := context.WithTimeout(ctx, newsWait)
	defer cancel()
	for range sessions {
		select {
		case <-done:
		case <-waiting.Done():
			return
		}
	}
}

// describeNews puts news into a few words, such as "finished exit=3". It counts any secret that it masks in r.
func (m *Manager) describeNews(n news, r *Result) string {
	var exit, by string
	if n.exit != nil {
		exit = strconv.Itoa(*n.exit)
	}
	if n.byUser {
		by = "user"
	}
	text := strings.TrimSpace(fmt.Sprint(cmp.Or(n.state, Running), " ", logfmtLine("reason", n.reason, "exit", exit, "by", by)))
	if n.guess {
		text += ", silent at what may be a prompt"
	}
	if failed := n.exit != nil && *n.exit != 0; n.errors == 0 || failed {
		return text
	}
	first, masked := m.secrets.Masker().Text(n.firstError)
	r.Masked += masked
	first = strings.Join(strings.Fields(strings.ReplaceAll(first, ";", ",")), " ")
	return fmt.Sprintf("%s errors=%d (%.*s)", text, n.errors, errorRoom, first)
}

// AlsoField returns the news of other sessions as a field, for a reply that has no status line. It is empty without news.
func (r Result) AlsoField() string { return logfmtLine("also", r.Also) }

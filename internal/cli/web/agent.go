package web

import (
	"slices"
	"sync"
	"time"

	"termbridge/internal/guard/audit"
)

// closeLimit is the longest that close_session takes. A session that ends later than that has outlived the attempt.
const closeLimit = 20 * time.Second

// An agentLog follows the log, to which every server adds what it types and closes.
type agentLog struct {
	log *audit.Log

	mu     sync.Mutex
	offset int64
	latest string        // the session last acted in
	closes []audit.Entry // calls of close_session that are not yet matched with a session's end
}

// catchUp reads the entries that are new. The caller holds a.mu.
func (a *agentLog) catchUp() {
	var entries []audit.Entry
	entries, a.offset = a.log.After(a.offset)
	for _, e := range entries {
		switch {
		case e.Tool == "close_session":
			a.closes = append(a.closes, e)
		case e.Text != "":
			a.latest = e.Session
		}
	}
}

// session returns the id of the session that the agent last typed in.
func (a *agentLog) session() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.catchUp()
	return a.latest
}

func (a *agentLog) forget() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.latest = ""
}

// closed reports whether the agent closed the session that had this id and ended then.
func (a *agentLog) closed(id string, ended time.Time) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.catchUp()
	// A file's time is taken from a coarser clock than the log's.
	const slack = 50 * time.Millisecond
	at := slices.IndexFunc(a.closes, func(e audit.Entry) bool {
		after := ended.Sub(e.Time)
		return e.Session == id && after > -slack && after < closeLimit
	})
	if at >= 0 {
		a.closes = slices.Delete(a.closes, at, at+1)
	}
	return at >= 0
}

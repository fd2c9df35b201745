package web

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"termbridge/internal/core/ledger"
)

// An overview is what a page asks for all the time. It asks for the rest when a revision changes.
type overview struct {
	Sessions []listing `json:"sessions"`
	First    string    `json:"first,omitempty"`
	Usual    string    `json:"usual,omitempty"`
	Agent    string    `json:"agent,omitempty"`
}

type listing struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Host   string `json:"host,omitempty"`
	Cwd    string `json:"cwd"`
	Paused bool   `json:"paused,omitempty"`
	status
	// Message is what the agent has asked the user to do.
	Message  string `json:"message,omitempty"`
	Screen   int64  `json:"screen"`
	Commands int64  `json:"commands"`
}

func (s *Server) serveState(w http.ResponseWriter, r *http.Request) {
	b := s.board
	b.notePage(r.FormValue("session"))
	o := overview{Sessions: []listing{}, First: b.First, Usual: b.Usual, Agent: b.agent.session()}
	for _, session := range b.all() {
		l := session.listing()
		at := slices.IndexFunc(o.Sessions, func(earlier listing) bool { return earlier.ID == l.ID })
		if at < 0 {
			o.Sessions = append(o.Sessions, l)
			continue
		}
		l.Screen, l.Commands = max(l.Screen, o.Sessions[at].Screen), max(l.Commands, o.Sessions[at].Commands)
		o.Sessions[at] = l
	}
	reply(w, o)
}

func (s *session) listing() listing {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := listing{
		ID: s.id, Name: s.name, Kind: s.kind, Host: s.location.Host, Cwd: s.location.Cwd,
		Screen: s.pictureRevision, Commands: s.commandsRevision,
		status: cmp.Or(s.status, status{State: unknown, Label: "Connecting"}),
	}
	if l.State == ledger.Closed {
		return l
	}
	l.Paused = s.board.Dirs.Paused(s.folder())
	if l.Message = s.board.mask(ledger.Asked(s.folder())); l.Message != "" {
		l.status = s.judge.ask("The agent asks for you", "You are needed", true)
	}
	return l
}

func (s *Server) serveScreen(w http.ResponseWriter, r *http.Request) {
	id := r.FormValue("session")
	f := frameOf(id, s.board.withID(id))
	s.frames.add(f)
	reply(w, f.draw(f.liveStart(), s.board.secrets.Masker()))
}

// serveHistory sends all of the frame that a page is showing, or else of the present one.
func (s *Server) serveHistory(w http.ResponseWriter, r *http.Request) {
	id := r.FormValue("session")
	revision, _ := strconv.ParseInt(r.FormValue("revision"), 10, 64) // no frame has a bad one
	f, kept := s.frames.find(id, revision)
	if !kept {
		f = frameOf(id, s.board.withID(id))
	}
	reply(w, f.draw(0, s.board.secrets.Masker()))
}

// A commandList is that of one session.
type commandList struct {
	Key      string    `json:"key"`
	Commands []command `json:"commands,omitempty"`
	Ending   string    `json:"ending,omitempty"`
}

func (s *Server) serveCommands(w http.ResponseWriter, r *http.Request) {
	lists := []commandList{}
	for _, session := range s.board.withID(r.FormValue("session")) {
		session.locked(func() { lists = append(lists, commandList{session.key, session.commands, session.ending()}) })
	}
	reply(w, lists)
}

func (s *Server) serveOutput(w http.ResponseWriter, r *http.Request) {
	sessions := s.board.all()
	at := slices.IndexFunc(sessions, func(s *session) bool { return s.key == r.FormValue("key") })
	id, err := strconv.Atoi(r.FormValue("command"))
	if at < 0 || err != nil {
		http.Error(w, errNotKept.Error(), http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if err := sessions[at].writeOutput(r.Context(), id, w); err != nil && r.Context().Err() == nil {
		http.Error(w, forPerson(err), http.StatusNotFound)
	}
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the page has gone, and will ask again
}

package ledger

import (
	"cmp"
	"time"

	"termbridge/internal/shell"
)

// A FarShell is a shell behind ssh or the like, as it answered a greeting.
type FarShell struct {
	shell.Far
	PID int `json:"pid"` // of the ssh
	// After is the id of the agent's last command before the greeting.
	After int `json:"after,omitempty"`
	// Prompts is how many the local shell had shown by then.
	Prompts uint64 `json:"prompts,omitempty"`
	// Streamed is set when what it prints reaches the session's recorder with its escape sequences.
	Streamed bool `json:"streamed,omitempty"`
	// PromptRows is how many rows its prompt has above the cursor's.
	PromptRows int `json:"promptRows,omitempty"`
	// RoundTrip is how long it took to answer.
	RoundTrip time.Duration `json:"roundTrip,omitempty"`
}

// Reports says whether the shell has a hook whose reports reach us.
func (f FarShell) Reports() bool { return f.Streamed && f.Keys }

// A Connection is the agent's own ssh or the like, which goes on while far commands follow it in the ledger.
type Connection struct {
	ID int `json:"id"`
	// Prompts is how many the local shell had shown. The next one is the end of this command.
	Prompts uint64 `json:"prompts"`
	Ended   bool   `json:"ended,omitempty"`
	// EndReturned is set once a result has told of that end.
	EndReturned bool `json:"reported,omitempty"`
}

// endConnection gives the command that made a connection its end, once the local shell has reported that.
func (b *Book) endConnection(l *Ledger, state shell.State) {
	c := &l.Connection
	if c.ID == 0 || c.Ended || state.Prompts <= c.Prompts {
		return
	}
	c.Ended = true
	r, ok := b.LookUp(*l, c.ID)
	if !ok {
		return
	}
	r.Phase, r.Untimed = shell.Ended, true
	if state.Prompts == c.Prompts+1 { // otherwise the status is that of a later line
		r.Exit, r.Took, r.Untimed = state.Exit, state.Took, state.Took == 0
	}
	b.logEnd(r)
	b.archiveRecord(r)
}

// KeepFarVariable adds to the history what a shell.FarVariable has that is new, and returns the id of its hook.
func (b *Book) KeepFarVariable(state shell.State, value string) (id string, err error) {
	_, err = b.Update(state, func(l *Ledger) { id = b.session.Hook.KeepFarVariable(value, max(l.Last.History-historyReach, 0)) })
	return id, err
}

// Location returns where a command is, or where it left its shell. local is the local shell's folder.
func (r Record) Location(local string) shell.Location {
	if !r.Remote || r.Disconnected {
		return shell.Location{Cwd: local}
	}
	return shell.Location{Host: cmp.Or(r.FarEnd.Host, r.Host), Cwd: cmp.Or(r.FarEnd.Cwd, r.From)}
}

package shell

import (
	"strconv"
	"strings"
	"time"
)

// A Command is one command of the agent's, as a back end needs to know it.
type Command struct {
	ID    int    `json:"id"`    // names its transcript
	Token string `json:"token"` // names it in reports and marks
	// Marked is set when it is typed between marks instead of loaded by a hook.
	Marked bool `json:"marked,omitempty"`
	// Remote is set when it is for a far shell.
	Remote bool `json:"remote,omitempty"`
	// FarApproval is set when a far hook is to put it on the line, and leave the Enter to the user.
	FarApproval bool `json:"farApproval,omitempty"`
}

// A Phase is how far a Command has come.
type Phase string

// The phases. Those from Ended on are Done.
const (
	Sent       Phase = "sent"
	Loaded     Phase = "loaded"     // on the line
	Incomplete Phase = "incomplete" // the shell wants a continuation
	Running    Phase = "running"
	Ended      Phase = "ended"
	Refused    Phase = "refused" // the line was not empty
	Dropped    Phase = "dropped" // a new prompt came, and it had never started
	Nested     Phase = "nested"  // it started a shell, which now reports instead
)

// Done reports whether the command will print no more.
func (p Phase) Done() bool { return p == Ended || p == Refused || p == Dropped || p == Nested }

// Progress is what is known of the last submitted Command.
type Progress struct {
	Command
	Phase   Phase         `json:"phase,omitempty"`
	Started time.Time     `json:"started,omitzero"`
	Took    time.Duration `json:"took,omitempty"`
	Exit    *int          `json:"exit,omitempty"`
	// Untimed is set when Took is not known, as its start or end was found some time after it happened.
	Untimed bool `json:"untimed,omitempty"`
	// FarEnd is where a Remote command left its shell. A mark gives no host.
	FarEnd Location `json:"farEnd,omitzero"`
	// Disconnected is set when the local shell came back under a Remote command. Exit is then that of ssh.
	Disconnected bool `json:"disconnected,omitempty"`
}

// State is the sum of a session's reports.
type State struct {
	// Seq changes with every report, and is zero before the first.
	Seq uint64 `json:"seq"`
	// Hook, Kind and Keys describe the last shell that showed a prompt.
	Hook string `json:"hook,omitempty"`
	Kind Kind   `json:"kind,omitempty"`
	Keys bool   `json:"keys,omitempty"`
	// AtPrompt is set from that prompt until a command line starts.
	AtPrompt bool `json:"atPrompt,omitempty"`
	// QueriedBefore is the number of the last prompt that came after a query to the terminal in the agent's command.
	QueriedBefore uint64 `json:"queriedBefore,omitempty"`
	// Prompts counts prompts. Exit and Took belong to the line before the last one.
	Prompts uint64        `json:"prompts,omitempty"`
	Exit    *int          `json:"exit,omitempty"`
	Took    time.Duration `json:"took,omitempty"`
	Cwd     string        `json:"cwd,omitempty"`
	Command Progress      `json:"command,omitzero"`
	// Far is the far shell that last reported, until the local one shows a prompt.
	Far Far `json:"far,omitzero"`

	pieces string // the start of the next prompt's Cwd
}

// PID returns the process id of the last shell that showed a prompt, or 0.
func (s *State) PID() int {
	pid, _, _ := strings.Cut(s.Hook, ".")
	n, _ := strconv.Atoi(pid)
	return n
}

// Submit starts following cmd.
func (s *State) Submit(cmd Command) {
	s.Command = Progress{Command: cmd, Phase: Sent}
}

// Apply adds a report that arrived at now. A back end keeps a command's output from
// the report that makes its phase Running until the one that makes it Done.
func (s *State) Apply(r Report, now time.Time) {
	if r.Far {
		s.applyFar(r, now)
		return
	}
	c := &s.Command
	ours := r.Token == c.Token
	switch r.Event {
	case EventFolder:
		if r.First {
			s.pieces = ""
		}
		s.pieces += r.Cwd
		return
	case EventStart:
		s.AtPrompt = false
		c.advance(r, now)
	case EventBegin:
		if !ours || c.Phase != Sent {
			return
		}
		s.AtPrompt, c.Untimed = false, r.Untimed
		c.start(now)
	case EventEnd:
		if !ours || c.Phase.Done() {
			return
		}
		c.end(r, now)
		if c.Remote {
			c.FarEnd.Cwd = r.Cwd
		} else {
			s.Cwd = r.Cwd
		}
	case EventReady, EventPrompt:
		s.prompt(r, now)
	default:
		c.advance(r, now)
	}
	s.Seq++
}

func (s *State) prompt(r Report, now time.Time) {
	s.Hook, s.Kind, s.Keys, s.Cwd = r.Hook, r.Kind, r.Keys, s.pieces+r.Cwd
	s.pieces, s.Far = "", Far{}
	s.AtPrompt, s.Exit, s.Took = true, r.Exit, r.Took
	s.Prompts++
	if c := &s.Command; c.Remote && !c.Phase.Done() {
		r.Took = 0 // it is that of the whole connection
		c.end(r, now)
		c.Disconnected = true
	} else {
		c.reachPrompt(r, now)
	}
}

// advance follows a hook's reports from an offer until the command runs.
func (c *Progress) advance(r Report, now time.Time) {
	offered := r.Token == c.Token && c.Phase == Sent
	switch {
	case r.Event == EventLoad && offered:
		c.Phase = Loaded
	case r.Event == EventTyping && offered:
		c.Phase = Refused
	case r.Event == EventMore && (c.Phase == Loaded || c.Phase == Running):
		c.Phase = Incomplete
	case r.Event == EventStart && (c.Phase == Loaded || c.Phase == Incomplete):
		c.start(now)
	}
}

// reachPrompt follows the report of a prompt.
func (c *Progress) reachPrompt(r Report, now time.Time) {
	switch {
	case c.Phase == Running && r.Kind == Cmd: // it may be a batch file's echo; only the end mark counts
	case c.Phase == Running && r.Event == EventReady:
		c.Phase, c.Took = Nested, now.Sub(c.Started)
	case c.Phase == Running:
		c.end(r, now)
	case c.Phase == Loaded, c.Phase == Incomplete, c.Phase == Sent && r.Kind == Cmd:
		c.Phase, c.Exit = Dropped, r.Exit
	}
}

func (c *Progress) start(now time.Time) {
	c.Phase = Running
	if c.Started.IsZero() {
		c.Started = now
	}
}

func (c *Progress) end(r Report, now time.Time) {
	c.Phase, c.Exit, c.Took = Ended, r.Exit, r.Took
	c.Untimed = r.Took == 0 && (c.Untimed || r.Untimed)
	if c.Took == 0 && !c.Untimed && !c.Started.IsZero() {
		c.Took = max(now.Sub(c.Started), 0) // in iTerm2 a mark may be read after the report that follows it
	}
}

package signals

import (
	"maps"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	prefix = "7501;"
	// Probe is the payload by which a program asks whether its terminal reads reports. The answer is the same.
	Probe = prefix + "?"

	maxReport  = 4096 // bytes, by the protocol
	maxRecords = 64   // that one session keeps
)

// A ProgramStatus sums up what the programs in a session say that they are doing. The zero value is that none says.
type ProgramStatus struct {
	// State is blocked if any is, or else working.
	State ansi.ProgramState      `json:"state,omitempty"`
	Kind  ansi.ProgramStatusKind `json:"kind,omitempty"`
	// Question changes each time that a program comes to be blocked.
	Question uint64 `json:"question,omitempty"`
}

// Blocked reports whether a program says that it waits for its user.
func (r ProgramStatus) Blocked() bool { return r.State == ansi.ProgramStateBlocked }

// Password reports whether it says that it waits for a credential.
func (r ProgramStatus) Password() bool { return r.Blocked() && r.Kind == ansi.ProgramStatusKindAuth }

// Working reports whether programs say that they need nobody.
func (r ProgramStatus) Working() bool { return r.State == ansi.ProgramStateWorking }

// Records are the programs' own reports that they are working or blocked. The zero value has none.
type Records struct {
	byID      map[string]record
	questions uint64
}

type record struct {
	ProgramStatus
	message string
}

// Take reads the payload of any OSC sequence.
func (r *Records) Take(payload string) {
	if strings.HasPrefix(payload, "133;A") { // a shell's prompt, perhaps behind ssh
		r.Reset()
	}
	body, ok := strings.CutPrefix(payload, prefix)
	if !ok || len(payload) > maxReport {
		return
	}
	var id string
	var next record
	for pair := range strings.SplitSeq(body, ":") {
		switch key, value, _ := strings.Cut(pair, "="); key {
		case "id":
			id = value
		case "state":
			next.State = ansi.ProgramState(value)
		case "kind":
			next.Kind = ansi.ProgramStatusKind(value)
		case "msg":
			next.message = value
		}
	}
	if within(id, ID) { // tmux's pipe brings our own back
		return
	}
	switch next.State {
	case ansi.ProgramStateClear:
		maps.DeleteFunc(r.byID, func(other string, _ record) bool { return id == "" || within(other, id) })
	case ansi.ProgramStateIdle, ansi.ProgramStateDone, ansi.ProgramStateError:
		delete(r.byID, id)
	case ansi.ProgramStateWorking, ansi.ProgramStateBlocked:
		r.set(id, next)
	}
}

func within(id, parent string) bool { return id == parent || strings.HasPrefix(id, parent+"/") }

func (r *Records) set(id string, next record) {
	last, known := r.byID[id]
	if !known && len(r.byID) == maxRecords {
		return
	}
	if next.Blocked() {
		if next.Question = last.Question; next != last {
			r.questions++
			next.Question = r.questions
		}
	}
	if r.byID == nil {
		r.byID = map[string]record{}
	}
	r.byID[id] = next
}

// Reset drops every record, since the programs that sent them have ended.
func (r *Records) Reset() { clear(r.byID) }

// Status sums up the records. The latest one that is blocked wins.
func (r *Records) Status() (sum ProgramStatus) {
	for _, record := range r.byID {
		if sum.State == "" || record.Question > sum.Question {
			sum = record.ProgramStatus
		}
	}
	if !sum.Blocked() {
		sum.Kind = ""
	}
	return sum
}

// Package shell is what termbridge knows about shells: the hooks, their reports,
// the marks that stand in for a hook, quoting, and syntax checks.
package shell

import (
	"net/url"
	"strconv"
	"strings"
	"time"
)

// An Event is what a Report says.
type Event string

// The events, with the fields that follow each on the wire.
const (
	// EventReady (hook, kind, keys, cwd) is the first prompt of a newly hooked shell.
	EventReady Event = "ready"
	// EventPrompt (hook, kind, keys, exit, ms, cwd) ends a command line, the user's or the agent's.
	EventPrompt Event = "prompt"
	// EventFolder (index, piece) carries a piece of the cwd ahead of a prompt's report, which holds the rest.
	// Windows 10 drops a report of over maxReport characters, so a long path is sent in pieces.
	EventFolder Event = "folder"
	// EventStart comes before a command line's first output.
	EventStart Event = "start"
	// EventUser (number) comes before the output of a line of the user's, which the history file has under that number.
	// 0 says that what follows is not to be kept.
	EventUser Event = "user"
	// EventLoad (token) says that the agent's command is on the line.
	EventLoad Event = "load"
	// EventTyping (token) says that the line was not empty, so nothing was loaded.
	EventTyping Event = "typing"
	// EventMore says that the shell wants a continuation of what was loaded.
	EventMore Event = "more"
	// EventBegin (token) and EventEnd (token, exit, cwd) are the marks of a command typed without a hook.
	EventBegin Event = "begin"
	EventEnd   Event = "end"
	// EventHistory (an entry's fields, less the hook) and EventRan (text, nothing) come from a far hook. See KeepFar.
	EventHistory Event = "history"
	EventRan     Event = "ran"
)

// maxReport is the longest OSC payload that Windows 10's console passes on.
const maxReport = 256

// A Report is one message from a shell.
type Report struct {
	Event Event
	// Hook names one loading of the hook: the shell's pid, a dot, a random number, and perhaps erasingHook.
	Hook  string
	Kind  Kind
	Keys  bool // the hook can put a command on the line
	Token string
	Exit  *int
	Took  time.Duration // zero when the shell does not time its commands
	// Untimed is set for a mark that was found in a terminal's text, some time after it was printed.
	Untimed bool
	Cwd     string
	First   bool // this piece starts the path
	Line    int  // the number of a line of the user's
	// Far is set for a far hook's report. Hook is then its name, whatever the event.
	Far    bool
	Fields []string
}

// ParseReport reads one line of a report file: the event and its fields, joined by semicolons.
func ParseReport(line string) (Report, bool) {
	event, rest, _ := strings.Cut(line, ";")
	r := Report{Event: Event(event)}
	next := func() (field string) {
		field, rest, _ = strings.Cut(rest, ";")
		return field
	}
	switch r.Event {
	case EventStart, EventMore:
		return r, true
	case EventUser:
		r.Line = lineNumber(next())
		return r, true
	case EventLoad, EventTyping, EventBegin:
		r.Token = next()
		return r, r.Token != ""
	case EventEnd:
		r.Token, r.Exit = next(), number(next())
		r.Cwd = rest
		return r, r.Token != ""
	case EventFolder:
		r.First = next() == "0"
		piece, err := url.PathUnescape(rest)
		r.Cwd = piece
		return r, err == nil
	case EventReady, EventPrompt:
		r.Hook, r.Kind, r.Keys = next(), Kind(next()), next() == "1"
		if r.Event == EventPrompt {
			r.Exit = number(next())
			if ms := number(next()); ms != nil {
				r.Took = time.Duration(*ms) * time.Millisecond
			}
		}
		cwd, err := url.PathUnescape(rest)
		r.Cwd = cwd
		return r, err == nil && r.Hook != ""
	}
	return Report{}, false
}

// oscPrefix puts reports among the OSC 133 prompt marks, under a letter that terminals ignore.
const oscPrefix = "133;T;"

// ParseOSC reads a report from the payload of an OSC sequence. A hook's report must
// carry the session's nonce. A mark may come from another machine, so it carries
// only its command's token, which State.Apply checks.
func ParseOSC(payload, nonce string) (Report, bool) {
	rest, ok := strings.CutPrefix(payload, oscPrefix)
	if !ok {
		return Report{}, false
	}
	rest, signed := strings.CutPrefix(rest, nonce+";")
	if !signed {
		if far, ok := strings.CutPrefix(rest, farNonce(nonce)+";"); ok {
			return parseFar(far)
		}
	}
	r, ok := ParseReport(rest)
	return r, ok && (signed || r.Event == EventBegin || r.Event == EventEnd)
}

func number(s string) *int {
	n, err := strconv.Atoi(s)
	if err != nil {
		return nil
	}
	return &n
}

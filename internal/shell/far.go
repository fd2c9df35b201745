package shell

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"termbridge/internal/text/lazy"
)

// A far shell is one behind ssh, docker exec or the like. It runs the same hook as a local one, and its
// reports are the same, but for what stands in place of the nonce:
//
//	OSC 133;T;FAR-NONCE;ID/USER@HOST/MACHINE;EVENT;FIELD...
//
// It has two more events, EventHistory and EventRan, for what a local hook writes to files.
// remote.go has what is typed at it.

// A Place is an account on another machine or in a container.
type Place struct {
	User string `json:"user,omitempty"`
	Host string `json:"host,omitempty"`
	// Machine tells apart hosts of one name. It is empty where the system has no /proc.
	Machine string `json:"machine,omitempty"`
}

func (p Place) String() string { return strings.TrimPrefix(p.User+"@"+p.Host, "@") }

// parsePlace reads USER@HOST/MACHINE. A user's name may hold an @ too.
func parsePlace(text string) (p Place) {
	account, machine, _ := strings.Cut(text, "/")
	at := strings.LastIndexByte(account, '@')
	return Place{User: account[:max(at, 0)], Host: account[at+1:], Machine: strings.Trim(machine, "-")}
}

// Far describes a far shell.
type Far struct {
	// ID names one greeting of the shell, and so one loading of its hook.
	ID string `json:"id,omitempty"`
	Place
	Kind Kind `json:"kind,omitempty"`
	// Keys is set when it has a hook that can put a command on the line.
	Keys bool   `json:"keys,omitempty"`
	Cwd  string `json:"cwd,omitempty"`
	// AtPrompt is set from its hook's report of a prompt until a command line starts.
	AtPrompt bool `json:"atPrompt,omitempty"`
	// InProgram is set while it runs a line of the user's that is not known to start a shell.
	InProgram bool `json:"inProgram,omitempty"`
}

// A Location is a folder, and the far host that has it, if any.
type Location struct {
	Host string `json:"host,omitempty"`
	Cwd  string `json:"cwd,omitempty"`
}

// farNonce signs a far shell's reports. Another machine must not learn the session's own nonce,
// with which it could pass for the local shell.
func farNonce(nonce string) string {
	sum := sha256.Sum256([]byte("far " + nonce))
	return fmt.Sprintf("%x", sum[:8])
}

// farSignature is the far nonce of a session. A pane has no nonce, so its folder's name serves.
func (h Hook) farSignature() string { return farNonce(cmp.Or(h.Nonce, h.Dir)) }

// ParseFar reads a far hook's report from the payload of an OSC sequence.
func (h Hook) ParseFar(payload string) (Report, bool) {
	if rest, ok := strings.CutPrefix(payload, oscPrefix); ok {
		if rest, ok = strings.CutPrefix(rest, h.farSignature()+";"); ok {
			return parseFar(rest)
		}
	}
	return Report{}, false
}

// parseFar reads a report from behind the far nonce.
func parseFar(text string) (r Report, ok bool) {
	name, rest, _ := strings.Cut(text, ";")
	event, fields, _ := strings.Cut(rest, ";")
	if r.Event = Event(event); r.Event == EventHistory || r.Event == EventRan {
		for field := range strings.SplitSeq(fields, ";") {
			if plain, err := url.PathUnescape(field); err == nil { // the screen cuts a long one, anywhere
				field = plain
			}
			// Either would let another machine end its entry in the history file, and write a local shell's.
			if field = strings.ReplaceAll(field, "\x00", ""); field == "\n" {
				field = ""
			}
			r.Fields = append(r.Fields, field)
		}
	} else if r, ok = ParseReport(rest); !ok {
		return r, false
	}
	r.Hook, r.Far = name, true
	return r, strings.Contains(name, "/")
}

// FarHost returns the host in the name of a far hook, and "" for a local one.
func FarHost(hook string) string {
	_, place, _ := strings.Cut(hook, "/")
	return parsePlace(place).Host
}

// startsLine reports whether r is the history entry "start NUMBER TOKEN TIME CWD TEXT".
func (r Report) startsLine() bool {
	return r.Event == EventHistory && len(r.Fields) == 6 && r.Fields[0] == "start"
}

// applyFar adds a far hook's report, which says nothing of the local shell or of a command that it runs.
func (s *State) applyFar(r Report, now time.Time) {
	c := &s.Command
	follows := c.Remote && !c.Marked
	switch r.Event {
	case EventReady, EventPrompt:
		id, place, _ := strings.Cut(r.Hook, "/")
		s.Far = Far{ID: id, Place: parsePlace(place), Kind: r.Kind, Keys: r.Keys, Cwd: r.Cwd, AtPrompt: true}
		if follows && !c.Phase.Done() && c.Phase != Sent {
			c.reachPrompt(r, now)
			c.FarEnd = Location{s.Far.Host, r.Cwd}
		}
	case EventHistory:
		if r.startsLine() {
			text := r.Fields[5]
			s.Far.AtPrompt, s.Far.InProgram = false, text != "" && !OpensShell(text)
		}
	case EventStart:
		s.Far.AtPrompt = false
		fallthrough
	default:
		if follows {
			c.advance(r, now)
		}
	}
	s.Seq++
}

// KeepFar writes down what a far hook has no file for. A full disk loses it, as it does a local hook's.
// now is zero for an entry that comes late.
func (h Hook) KeepFar(r Report, now time.Time) {
	switch fields := slices.Clone(r.Fields); {
	case r.Event == EventRan && len(fields) == 2: // the second shows that the first is whole
		appendTo(h.ranFile(), fields[0]+"\n")
	case r.Event == EventHistory:
		const timeField = 3
		if len(fields) > timeField && fields[timeField] != "" && !now.IsZero() { // the far clock may be wrong
			fields[timeField] = strconv.FormatFloat(float64(now.UnixMicro())/1e6, 'f', 6, 64)
		}
		appendTo(h.historyPath(), strings.Join(slices.Insert(fields, 1, r.Hook), "\x00")+entryEnd)
	}
}

const (
	farVariable = "termbridge_far"
	// FarVariable is iTerm2's name for the variable in which a far hook that prints marks keeps its last history
	// entries. Its first line is what stands for the nonce in that hook's reports, and each other the rest of one.
	FarVariable = "user." + farVariable
	// farEntries is how many it holds: a start and an end for each command.
	farEntries = 40
)

// KeepFarVariable writes down those entries of a FarVariable that the history lacks, from an offset
// on. It returns the id of the hook that set it. Callers must take turns.
func (h Hook) KeepFarVariable(value string, from int64) (id string) {
	signature, entries, _ := strings.Cut(value, "\n")
	name, signed := strings.CutPrefix(signature, h.farSignature()+";")
	if !signed {
		return ""
	}
	var last UserLine
	for _, line := range h.History(from).Lines {
		if line.Hook == name {
			last = line
		}
	}
	for entry := range strings.SplitSeq(entries, "\n") {
		r, ok := parseFar(name + ";" + entry)
		if !ok || len(r.Fields) < 2 {
			continue
		}
		if n := lineNumber(r.Fields[1]); n > last.Number || n == last.Number && !r.startsLine() && last.Phase != Ended {
			h.KeepFar(r, time.Time{})
		}
	}
	id, _, _ = strings.Cut(name, "/")
	return id
}

func appendTo(path, text string) {
	if f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = f.WriteString(text)
		_ = f.Close()
	}
}

// connectors are the programs that put a terminal through to another machine or a container.
var connectors = []string{
	"ssh", "autossh", "dbclient", "tsh", "et", "mosh-client", "telnet", "rlogin", "session-manager-plugin", "fly", "flyctl", "heroku",
	"docker", "docker-compose", "podman", "nerdctl", "container", "kubectl", "oc", "lxc", "incus", "machinectl", "multipass", "orb",
	"adb", "picocom", "minicom", "tio", "cu",
}

// Connector reports whether a program's name is that of one which puts a terminal through to another machine or a container.
func Connector(name string) bool { return slices.Contains(connectors, name) }

var (
	containerTool   = lazy.MustCompile(`^(?:docker.*|podman|nerdctl|kubectl|oc)$`)
	entersContainer = lazy.MustCompile(` (?:exec|run|attach|debug|rsh) `)
	// switchesShell matches the other usual ways to get a new prompt.
	switchesShell = lazy.MustCompile(`(?:\b(?:su|mosh|byobu|chroot|nsenter|newgrp|runuser|script|fg|exec|\w*shell)|\$SHELL"?|\b(?:sudo|doas)\b.* -\w*[is]\w*)(?:\s|$)`)
)

// StaysOnHost reports whether a command only starts a shell or a multiplexer where it is.
func StaysOnHost(command string) bool {
	words := strings.Fields(strings.TrimPrefix(command, "exec "))
	return len(words) > 0 && (Multiplexer(path.Base(words[0])) || Interactive(words) != "")
}

// OpensShell guesses from a command's words whether it may end at the prompt of another shell.
func OpensShell(command string) bool {
	words := strings.Fields(command)
	for i, word := range words {
		name := path.Base(word)
		connects := Connector(name) && (!containerTool.MatchString(name) || entersContainer.MatchString(command))
		if connects || Multiplexer(name) || Interactive(words[i:]) != "" {
			return true
		}
	}
	return switchesShell.MatchString(command)
}

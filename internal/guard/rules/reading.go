package rules

import (
	"cmp"
	"slices"
	"strings"

	"termbridge/internal/shell"
)

// A reading is the result of parsing a text, or the arguments of a command such as sudo: all that it would run.
type reading struct {
	commands []command
	scripts  []script
	written  []word // the files that output is redirected to
	// unclear says why a command may have been missed.
	unclear string
	// caveat says why no allow rule holds, though every command was found.
	caveat string
}

// A command is a program's name and its arguments.
type command struct {
	words []word
	// input is what it reads from a pipe, a file or a here-document. It is nil for the keyboard.
	input *word
	// at is where it starts among the words of the command that runs it.
	at int
}

// A script is text that a command has a shell read.
type script struct {
	text  word
	shell shell.Kind
	at    int
}

// Reasons that more than one syntax gives.
const (
	setsVariable = "it sets a variable"
	unusual      = "it has syntax that allow rules do not cover"
	notClosed    = "a quote or a bracket in it is not closed"
)

func unknownArguments(of string) string {
	return "the arguments of " + of + " are only known once they have been expanded"
}

// doubt notes that a command may have been missed. A user who has any ask or deny rule is then asked.
func (r *reading) doubt(why string) { r.unclear = cmp.Or(r.unclear, why) }

// disallow notes that no allow rule may cover the line. It does not deny it.
func (r *reading) disallow(why string) { r.caveat = cmp.Or(r.caveat, why) }

func (r *reading) add(c command) {
	if len(c.words) > 0 {
		r.commands = append(r.commands, c)
	}
}

// redirect notes output that goes to a file, unless that only throws it away.
func (r *reading) redirect(target word, discards ...string) {
	if !slices.Contains(discards, target.text) {
		r.written = append(r.written, target)
		r.disallow("it redirects output into a file")
	}
}

var unixDiscards = []string{"/dev/null", "/dev/stdout", "/dev/stderr"}

// read finds the commands in text.
func read(kind shell.Kind, text string) *reading {
	r := &reading{}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if strings.ContainsFunc(text, isControl) {
		r.disallow("it holds a control character")
		if strings.Contains(text, "\r") {
			r.doubt("it holds a carriage return, which shells read in different ways")
		}
		text = strings.NewReplacer(hole, "?", homeMark, "?", "\r", "\n").Replace(text)
	}
	switch {
	case kind == shell.Fish:
		readFish(r, text)
	case kind.IsPowerShell():
		readPowerShell(r, text)
	case kind == shell.Cmd:
		readCmd(r, text)
	default:
		readBourne(r, kind, text)
	}
	return r
}

func isControl(r rune) bool { return r < ' ' && r != '\n' && r != '\t' || r >= 0x7f && r < 0xa0 }

package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// MaxSource bounds a project's command, and so the time to parse it. A call's arguments are not parsed.
const MaxSource = 64 << 10

var errNoPlaceForArgs = errors.New("the command does not end with a program that could take args; call it without them, or change the command")

// CheckWord refuses what the shell cannot carry.
func CheckWord(kind Kind, text string) error {
	switch {
	case strings.ContainsRune(text, 0):
		return errors.New("no program can be given a NUL character; leave it out")
	case kind == Cmd && strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == 0x7f }):
		return errors.New("cmd cannot pass a line break or a control character; put the text in a file")
	}
	return nil
}

// WithArgs writes the line for the target with its args, which are added last so that nothing parses them.
func (t Target) WithArgs(s Source, args []string) (string, error) {
	edits, err := t.PlaceArgs(s, args)
	return t.Write(s, edits...), err
}

// PlaceArgs returns the edits that give args to the last command of the line.
// They go right after its words, since at the very end they might follow a ; and be run,
// or follow a # and be lost.
func (t Target) PlaceArgs(s Source, args []string) ([]Word, error) {
	kind := t.Kind
	if len(args) == 0 {
		return nil, nil
	}
	if s.windowsOnly && kind != Cmd && !kind.IsPowerShell() {
		return nil, errNoPlaceForArgs
	}
	call := s.LastCall()
	if len(call) == 0 {
		if !canFollow(s, kind) {
			return nil, errNoPlaceForArgs
		}
		call = []Word{{Start: -1, End: len(s.text)}}
	}
	first, end := call[0], call[len(call)-1].End
	var edits []Word
	quote := func(arg string) (string, error) { return Quote(kind, arg), CheckWord(kind, arg) }
	if kind.IsPowerShell() && slices.Contains(args, "--%") {
		return nil, errors.New("PowerShell cannot pass --% to a program; leave it out")
	}
	powerShellOnWindows := kind.IsPowerShell() && t.OnWindows()
	if powerShellOnWindows && !isCmdlet(first.Text) && slices.ContainsFunc(args, manglesOnWindows) {
		if first.Start < 0 {
			return nil, errors.New(`PowerShell would change these args; set shell to "cmd", or simplify the command`)
		}
		edits, quote = append(edits, Word{"cmd /d /c ", first.Start, first.Start}), quoteThroughCmd
	}
	var tail strings.Builder
	for i, arg := range args {
		quoted, err := quote(arg)
		if err != nil {
			return nil, fmt.Errorf("args[%d]: %w", i, err)
		}
		tail.WriteString(" " + quoted)
	}
	return append(edits, Word{tail.String(), end, end}), nil
}

// canFollow reports whether args can be appended to a line that does not parse as bash, in a shell with a grammar of its own.
// It errs towards no: an open quote would turn a quoted argument into code.
func canFollow(s Source, kind Kind) bool {
	if s.tree != nil || kind == Bash || kind == POSIX || strings.ContainsAny(s.text, "#\n`") {
		return false
	}
	var open rune
	for _, r := range s.text {
		if r == open {
			open = 0
		} else if open == 0 && (r == '"' || r == '\'' && kind != Cmd) {
			open = r
		}
	}
	escapesQuote := strings.Contains(s.text, `\"`) || strings.Contains(s.text, `\'`)
	endsInOperator := strings.ContainsAny(s.text[len(s.text)-1:], `;&|<>({}\^`)
	return open == 0 && !escapesQuote && !endsInOperator
}

// TakesArgs reports whether words that a manager appends to a script's body are arguments.
// After nothing, a separator, or an assignment they would be a command, and after a # they would be lost.
func TakesArgs(body string) bool {
	if len(body) > MaxSource {
		return false
	}
	s := ParseSource(body + " ARG")
	if s.tree == nil { // a script for cmd
		return canFollow(Source{text: strings.TrimSpace(body)}, Cmd)
	}
	call := s.LastCall()
	return len(call) > 1 && call[len(call)-1].End == len(s.text)
}

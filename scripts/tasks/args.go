package tasks

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"termbridge/internal/shell"
)

// An argRule says which args reach a task as text. Several runners paste args into a line of
// shell, where more than plain words would be run. The later rules are the stricter.
type argRule int

const (
	anyText argRule = iota
	plainWithSpaces
	plainWords
	noArgs
)

// These marks stand where a runner puts args in a line of shell: as they are, or in quotes of its own.
const (
	rawMark    = "TERMBRIDGE_RAW_ARGS"
	quotedMark = "TERMBRIDGE_QUOTED_ARGS"
)

func (r argRule) check(args []string) error {
	if r == noArgs {
		return errors.New("has no place for args; call it without them")
	}
	for i, arg := range args {
		if r == plainWithSpaces {
			arg = "_" + strings.ReplaceAll(arg, " ", "_")
		}
		if r != anyText && !IsPlain(arg) {
			return fmt.Errorf("would not get args[%d] as text; use only letters, digits and %s, or run its command with run_command", i, plainMarks)
		}
	}
	return nil
}

const plainMarks = "_-./:=@+,"

// IsPlain reports whether a word means itself to a shell, in or out of quotes.
func IsPlain(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(plainMarks, r)
	})
}

// refuseHolding refuses args that hold one of the texts that a runner would change.
func refuseHolding(args []string, texts ...string) error {
	for i, arg := range args {
		for _, text := range texts {
			if strings.Contains(arg, text) {
				return fmt.Errorf("would not get the %s in args[%d] as text; leave it out, or run the task's command with run_command", text, i)
			}
		}
	}
	return nil
}

// appendedRule is for a line of shell to which the runner appends args in quotes.
func appendedRule(line string) argRule {
	if shell.TakesArgs(line) {
		return anyText
	}
	return noArgs
}

// pastedRule is for a script with marks. The runner's quotes hold only where the mark is a bare
// argument, and raw text keeps its spaces only within the script's own quotes.
func pastedRule(script string) argRule {
	raw, quoted := strings.Count(script, rawMark), strings.Count(script, quotedMark)
	if raw+quoted == 0 {
		return anyText
	}
	if len(script) > shell.MaxSource || strings.Contains(script, "`") {
		return plainWords
	}
	rawInQuotes, quotedBare := 0, 0
	shell.ParseSource(script).Walk(func(n syntax.Node) {
		call, ok := n.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			return
		}
		for _, arg := range call.Args[1:] {
			for _, part := range arg.Parts {
				switch part := part.(type) {
				case *syntax.Lit:
					quotedBare += strings.Count(part.Value, quotedMark)
				case *syntax.SglQuoted:
					rawInQuotes += strings.Count(part.Value, rawMark)
				case *syntax.DblQuoted:
					for _, inner := range part.Parts {
						if literal, ok := inner.(*syntax.Lit); ok {
							rawInQuotes += strings.Count(literal.Value, rawMark)
						}
					}
				}
			}
		}
	})
	switch {
	case quotedBare < quoted || rawInQuotes < raw:
		return plainWords
	case raw > 0:
		return plainWithSpaces
	}
	return anyText
}

// strictest returns the strictest rule of a task and of those that it hands its args to.
// judge returns one task's own rule, and their names.
func strictest(name string, judge func(name string) (argRule, []string)) argRule {
	rule, seen := anyText, map[string]bool{}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		own, others := judge(queue[0])
		rule, queue = max(rule, own), append(queue, others...)
	}
	return rule
}

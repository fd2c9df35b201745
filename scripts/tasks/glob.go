package tasks

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxPatterns counts a workspace's patterns with their braces written out.
	maxPatterns = 5000
	// maxPattern is the longest path of any system.
	maxPattern = 4096
	// maxNegations bounds the !(...) in one name, each of which takes a regular expression of its own.
	maxNegations = 4
)

var errTooManyPatterns = fmt.Errorf("there are more than %d with their braces written out; use fewer", maxPatterns)

// A glob is a pattern in the syntax that the Node.js managers share, with a segment for each folder.
type glob []segment

// A segment is a plain name, or **, or a pattern for one name.
type segment struct {
	text   string
	wanted *regexp.Regexp // nil for a plain name and for **
	// unwanted has an expression for each !(...), since RE2 cannot say "not".
	unwanted []*regexp.Regexp
}

func (s segment) isDeep() bool  { return s.text == "**" }
func (s segment) isPlain() bool { return s.wanted == nil && !s.isDeep() }

func (s segment) matches(name string) bool {
	if s.wanted == nil {
		return name == s.text || s.isDeep()
	}
	return s.wanted.MatchString(name) && !slices.ContainsFunc(s.unwanted, func(r *regexp.Regexp) bool { return r.MatchString(name) })
}

func parseGlob(pattern string) (g glob, err error) {
	for text := range strings.SplitSeq(path.Clean(pattern), "/") {
		s := segment{text: text}
		if !s.isDeep() && strings.ContainsAny(text, "*?[(") {
			s.wanted, err = segmentRegexp(text, -1)
		}
		if strings.Count(text, "!(") > maxNegations {
			err = errors.New("it has too many !(...) in one name")
		}
		for n := 0; n < strings.Count(text, "!(") && err == nil; n++ {
			var unwanted *regexp.Regexp
			unwanted, err = segmentRegexp(text, n)
			s.unwanted = append(s.unwanted, unwanted)
		}
		if err != nil {
			return nil, err
		}
		g = append(g, s)
	}
	return g, nil
}

// segmentRegexp translates one name's pattern. Each !(...) matches anything, except the chosen one,
// which matches what it is to leave out.
func segmentRegexp(text string, chosen int) (*regexp.Regexp, error) {
	var b strings.Builder
	var closers []string // for the open groups
	for i, negations := 0, 0; i < len(text); i++ {
		c, rest := text[i], text[i+1:]
		switch {
		case strings.HasPrefix(rest, "(") && strings.IndexByte("@?+*!", c) >= 0:
			closer := ")" + strings.Trim(string(rune(c)), "@!")
			if c == '!' && negations != chosen {
				closer = "|.*)"
			}
			if c == '!' {
				negations++
			}
			b.WriteString("(?:")
			closers = append(closers, closer)
			i++
		case c == '|' && len(closers) > 0:
			b.WriteByte('|')
		case c == ')' && len(closers) > 0:
			b.WriteString(closers[len(closers)-1])
			closers = closers[:len(closers)-1]
		case c == '*':
			b.WriteString(".*")
		case c == '?':
			b.WriteByte('.')
		case c == '[' && strings.Index(rest, "]") > 0:
			class, _, _ := strings.Cut(rest, "]")
			i += len(class) + 1
			if class[0] == '!' {
				class = "^" + class[1:]
			}
			b.WriteString("[" + class + "]")
		default:
			b.WriteString(regexp.QuoteMeta(text[i : i+1]))
		}
	}
	r, err := regexp.Compile("^(?s:" + b.String() + ")$")
	if err != nil {
		return nil, errors.New("a bracket in it is not closed, or a range runs backwards")
	}
	return r, nil
}

// matches reports whether a path with forward slashes fits the whole pattern.
func (g glob) matches(path string) bool {
	names := strings.Split(path, "/")
	// fits[i] says whether the segments so far match the first i names.
	fits := make([]bool, len(names)+1)
	fits[0] = true
	for _, s := range g {
		if s.isDeep() {
			for i := range names {
				fits[i+1] = fits[i+1] || fits[i]
			}
			continue
		}
		for i := len(names) - 1; i >= 0; i-- {
			fits[i+1] = fits[i] && s.matches(names[i])
		}
		fits[0] = false
	}
	return fits[len(names)]
}

// expandBraces writes out {a,b} and {1..3}, and spends one of the budget on each step.
func expandBraces(pattern string, budget *int) (patterns []string, err error) {
	*budget--
	if *budget < 0 {
		return nil, errTooManyPatterns
	}
	before, choices, after := firstBraces(pattern)
	if choices == nil {
		return []string{pattern}, nil
	}
	for _, choice := range choices {
		more, err := expandBraces(before+choice+after, budget)
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, more...)
	}
	return patterns, nil
}

// firstBraces splits a pattern at the first innermost braces that hold a choice.
func firstBraces(pattern string) (before string, choices []string, after string) {
	open := -1
	for i, c := range pattern {
		if c == '{' {
			open = i
		}
		if c != '}' || open < 0 {
			continue
		}
		inside := pattern[open+1 : i]
		choices = numberRange(inside)
		if strings.Contains(inside, ",") {
			choices = strings.Split(inside, ",")
		}
		if choices != nil {
			return pattern[:open], choices, pattern[i+1:]
		}
		open = -1
	}
	return "", nil, ""
}

func numberRange(text string) (numbers []string) {
	from, to, _ := strings.Cut(text, "..")
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	for n := first; n <= last && firstErr == nil && lastErr == nil && len(numbers) <= maxPatterns; n++ {
		numbers = append(numbers, fmt.Sprintf("%0*d", len(from), n))
	}
	return numbers
}

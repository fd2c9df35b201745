package excerpt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"termbridge/internal/text/transcript"
)

const (
	// leading is how many errors, and how many warnings, come before anything else and get their details.
	leading = 10
	// fewMentions is how many doubtful lines are worth their room.
	fewMentions = 5
	// keptLineRoom is how much of one long line is kept.
	keptLineRoom = 400
)

// A keptLine is a line from the gap, with its number in front.
type keptLine struct {
	line   int // from 0
	text   string
	masked int
}

// A keeper chooses lines from the gap until its Room is used up.
type keeper struct {
	Cutter
	text *transcript.Text
	kept map[int]keptLine
	// focus says which part of a line to keep, if it is too long.
	focus func(line []byte) (offset int)
}

func (c Cutter) keeper(t *transcript.Text, room int) *keeper {
	c.Room = room
	return &keeper{Cutter: c, text: t, kept: map[int]keptLine{}, focus: faultIn}
}

func faultIn(line []byte) int {
	_, at := classify(line)
	return at
}

// addProblems keeps the most telling of the problems.
func (k *keeper) addProblems(found problems) {
	failures, warnings := found.first[failure], found.first[warning]
	var leaders []*problem
	for i := range leading {
		for _, list := range [][]*problem{failures, warnings} {
			if i < len(list) {
				leaders = append(leaders, list[i])
			}
		}
	}
	for _, p := range leaders {
		k.add(p, 0)
	}
	for _, p := range leaders {
		k.add(p, p.details)
	}
	mentions := nearest(found.first[mention], failures)
	rest := slices.Concat(firstOf(mentions, fewMentions), failures, warnings, found.repeated[failure], firstOf(found.repeated[warning], leading))
	for _, p := range rest {
		k.add(p, 0)
	}
}

// lines returns what was kept, in the order of the output.
func (k *keeper) lines() []keptLine {
	byLine := func(a, b keptLine) int { return cmp.Compare(a.line, b.line) }
	return slices.SortedFunc(maps.Values(k.kept), byLine)
}

func firstOf(list []*problem, n int) []*problem { return list[:min(n, len(list))] }

// nearest sorts mentions by how closely a failure follows them, as "--- FAIL" follows a Go test's complaint.
func nearest(mentions, failures []*problem) []*problem {
	distance := func(m *problem) uint {
		i, _ := slices.BinarySearchFunc(failures, m.line, func(f *problem, line int) int { return cmp.Compare(f.line, line) })
		if i == len(failures) {
			return ^uint(0)
		}
		return uint(failures[i].line - m.line)
	}
	return slices.SortedStableFunc(slices.Values(mentions), func(a, b *problem) int { return cmp.Compare(distance(a), distance(b)) })
}

// add keeps a problem's line and some of its details, as far as they fit.
func (k *keeper) add(p *problem, details int) {
	if k.Room < gapRoom {
		return
	}
	// They are masked together and before any cut, so that no part of a secret goes unrecognised.
	raw := k.text.Slice(p.from, p.to)
	masked, secrets := k.Masker.Text(raw)
	rawLines := strings.Split(raw, "\n")
	for i, text := range strings.Split(masked, "\n") {
		line := keptLine{line: p.line + i}
		if i > details {
			return
		}
		if i < len(rawLines) && text != rawLines[i] && secrets > 0 {
			line.masked, secrets = 1, secrets-1
		}
		if _, done := k.kept[line.line]; done {
			continue
		}
		text = strings.ToValidUTF8(text, "") // a block can end inside a character
		line.text = strings.TrimRight(fmt.Sprintf("%d: %s", line.line+1, around(text, k.focus([]byte(text)), keptLineRoom)), " ")
		cost := k.length(line.text + "\n")
		if _, follows := k.kept[line.line-1]; !follows {
			cost += gapRoom
		}
		if cost > k.Room {
			return
		}
		k.kept[line.line], k.Room = line, k.Room-cost
	}
}

// missesAny reports whether an error or a warning from line first to line last is not among kept.
func (found problems) missesAny(kept []keptLine, first, last int) bool {
	missed := func(p *problem) bool {
		_, shown := slices.BinarySearchFunc(kept, p.line, func(k keptLine, line int) int { return cmp.Compare(k.line, line) })
		return !shown && first <= p.line && p.line <= last
	}
	all := slices.Concat(found.first[failure], found.first[warning], found.repeated[failure], found.repeated[warning])
	return found.overflow || slices.ContainsFunc(all, missed)
}

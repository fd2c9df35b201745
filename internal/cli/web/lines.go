package web

import (
	"slices"
	"strings"
	"unicode/utf8"

	"termbridge/internal/guard/mask"
	"termbridge/internal/text/screen"
)

const (
	// endingMark starts a line that says how a session ended. No line of a terminal holds a control character.
	endingMark = "\x01"
	// maxLine is the most bytes of one line that a browser is asked to lay out. The rest is in its command's output.
	maxLine = 32 << 10
)

// A line is one line of a screen as the page draws it. The page is never sent a terminal's
// own bytes, since a secret can be recognised only once those have been drawn.
type line struct {
	Spans  []span `json:"spans,omitempty"`
	Ending string `json:"ending,omitempty"`
}

type span struct {
	Text       string `json:"text"`
	Colour     string `json:"colour,omitempty"`
	Background string `json:"background,omitempty"`
	Classes    string `json:"classes,omitempty"`
}

// A run is text in one pen.
type run struct {
	text string
	pen  pen
}

// drawLines turns lines from screen.Styled, or plain ones, into the page's.
func drawLines(styled []string, cols int, masker mask.Masker) []line {
	runs, texts := make([][]run, len(styled)), make([]string, len(styled))
	for i, text := range styled {
		runs[i], texts[i] = parseRuns(text)
	}
	masked, _ := masker.Rows(texts, cols)
	lines := make([]line, len(styled))
	for i, text := range masked {
		if ending, ok := strings.CutPrefix(texts[i], endingMark); ok {
			lines[i].Ending = ending
			continue
		}
		for _, r := range shorten(rewrite(runs[i], texts[i], text), text) {
			lines[i].Spans = append(lines[i].Spans, r.spans()...)
		}
	}
	return lines
}

func parseRuns(styled string) (runs []run, plain string) {
	var all strings.Builder
	for p := defaultPen; styled != ""; {
		text, rest, _ := strings.Cut(styled, "\x1b[")
		if text != "" {
			runs = append(runs, run{text, p})
			all.WriteString(text)
		}
		parameters, after, _ := strings.Cut(rest, "m")
		p, styled = parsePen(parameters), after
	}
	return runs, all.String()
}

// rewrite makes runs that read old read fresh. The start and the end that the two share keep their pens.
func rewrite(runs []run, old, fresh string) []run {
	if old == fresh {
		return runs
	}
	before, after := []rune(old), []rune(fresh)
	head, tail, shorter := 0, 0, min(len(before), len(after))
	for head < shorter && before[head] == after[head] {
		head++
	}
	for head+tail < shorter && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	from, to := len(string(before[:head])), len(string(before[:len(before)-tail]))
	changed := []run{{string(after[head : len(after)-tail]), defaultPen}}
	return slices.Concat(slice(runs, 0, from), changed, slice(runs, to, len(old)))
}

// shorten keeps the end of a line that is over maxLine.
func shorten(runs []run, text string) []run {
	from := len(text) - maxLine
	if from <= 0 {
		return runs
	}
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	return append([]run{{"…", defaultPen}}, slice(runs, from, len(text))...)
}

// slice returns the part of runs between two offsets in their text.
func slice(runs []run, from, to int) (part []run) {
	for _, r := range runs {
		if start, end := max(from, 0), min(to, len(r.text)); start < end {
			part = append(part, run{r.text[start:end], r.pen})
		}
		from, to = from-len(r.text), to-len(r.text)
	}
	return part
}

// spans gives each wide character a span of its own, so that the page can keep it to two columns.
func (r run) spans() (spans []span) {
	look := span{Classes: r.pen.classes}
	foreground, background := r.pen.colours(r.text)
	if foreground != ink {
		look.Colour = foreground.String()
	}
	if background != paper {
		look.Background = background.String()
	}
	for rest := r.text; rest != ""; {
		s := look
		end := strings.IndexFunc(rest, isWide)
		switch {
		case end < 0:
			end = len(rest)
		case end == 0:
			end, s.Classes = wideLength(rest), strings.TrimSpace(s.Classes+" wide")
		}
		s.Text, rest = rest[:end], rest[end:]
		spans = append(spans, s)
	}
	return spans
}

func isWide(r rune) bool { return screen.RuneWidth(r) == 2 }

// wideLength returns the bytes of the wide character that text starts with, and of what a font joins to it.
func wideLength(text string) int {
	const joiner = '\u200d'
	previous := joiner
	for i, r := range text {
		isSkinTone := r >= 0x1f3fb && r <= 0x1f3ff
		if previous != joiner && screen.RuneWidth(r) != 0 && !isSkinTone {
			return i
		}
		previous = r
	}
	return len(text)
}

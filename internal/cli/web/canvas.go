package web

import (
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/terminal"
	"termbridge/internal/text/screen"
)

const (
	// historyLines is as much of a pane's scrollback as a pty session keeps.
	historyLines = 10_000
	// cursorCell is the cursor as screen.Styled draws it.
	cursorCell = "\x1b[0;7m "
)

// A canvas draws a session's stream, as any viewer's terminal does. For a pty that is all.
//
// A pane's stream has only what the agent's commands print, at once and in colour. The pane's text has
// everything, late and plain. So a pane is shown as its last text, coloured from the stream, followed by what
// the stream has drawn since. The text never touches the model, whose cursor and pen stay as the program left them.
type canvas struct {
	model *screen.Screen
	// repainted is set while a program such as top draws all of the model's primary screen.
	repainted bool

	// Only a pane has these.
	isPane  bool
	before  []string  // what stood above the model's first line
	text    *paneText // nil until the pane has been read during or after the model's command
	overlay []string  // the rows of a full-screen program that the stream does not show
	current bool      // nothing has been streamed since the last read
	prompt  string    // the shell's, when it was last seen
}

// A paneText is one read of a pane.
type paneText struct {
	lines []string
	// streamed is what the model showed at that time.
	streamed []string
	// open is set if the cursor stood on the last line, after these spaces.
	open   bool
	spaces string
}

// restart makes way for a snapshot.
func (c *canvas) restart(cols, rows int) {
	*c = canvas{model: screen.New(cols, rows, screen.Hooks{}), repainted: c.repainted, isPane: c.isPane, prompt: c.prompt}
}

func (c *canvas) write(p []byte) {
	_, _ = c.model.Write(p) // a screen takes anything
	c.current, c.overlay = false, nil
}

// startCommand gives a pane's next command a blank model, under a line that stands for its own until the pane is read.
func (c *canvas) startCommand(command string) {
	lines := c.flow(false)
	typed := plainLines(c.prompt + command)
	switch last := lastText(lines); {
	case command == "" || strings.HasSuffix(last, lastText(plainLines(command))):
	case len(lines) > 0 && last == lastText([]string{c.prompt}):
		lines = slices.Concat(lines[:len(lines)-1], typed)
	default:
		lines = slices.Concat(lines, typed)
	}
	c.restart(c.model.Size())
	c.before, c.repainted = lines[max(len(lines)-historyLines, 0):], false
}

// takeText takes a pane's history and screen, which were read while the stream was silent.
func (c *canvas) takeText(lines []string, shown terminal.Screen) {
	text := &paneText{streamed: c.model.Styled(false, false), open: decide.CursorAfterText(shown)}
	text.lines = colourLike(lines, c.flow(false), text.streamed, c.text == nil && c.before == nil)
	text.spaces = shown.LastLine[len(strings.TrimRight(shown.LastLine, " ")):]
	c.text, c.overlay, c.current = text, nil, true
}

// takeGrid takes the rows of a full-screen program from a pane's text.
func (c *canvas) takeGrid(shown terminal.Screen, rows int) {
	c.overlay, c.current = make([]string, max(rows, len(shown.Rows))), true
	for i, row := range shown.Rows {
		c.overlay[i] = strings.Map(withoutControl, row)
	}
}

// streamsGrid reports whether the stream comes from a program that has the whole screen.
func (c *canvas) streamsGrid() bool { return !c.current && (c.repainted || c.model.Alternate()) }

func (c *canvas) isGrid() bool { return c.overlay != nil || c.streamsGrid() }

// lines are in the form of screen.Styled.
func (c *canvas) lines(withCursor bool) []string {
	switch {
	case c.overlay != nil:
		return slices.Concat(c.flow(false), c.overlay)
	case c.streamsGrid():
		return slices.Concat(c.before, c.model.Styled(withCursor, true))
	}
	return c.flow(withCursor)
}

// flow returns the lines with their wraps joined.
func (c *canvas) flow(withCursor bool) []string {
	t := c.text
	if t == nil {
		lines := slices.Concat(c.before, c.model.Styled(withCursor, false))
		for c.isPane && len(lines) > 0 && lines[0] == "" { // a pane's holder starts drawing on its bottom row
			lines = lines[1:]
		}
		return lines
	}
	same := 0 // how many of the model's lines are as they were at the read
	switch {
	case !c.current:
		for now := c.model.Styled(false, false); same < min(len(now), len(t.streamed)) && now[same] == t.streamed[same]; {
			same++
		}
	case len(t.streamed) > 0 && lastText(t.streamed) == lastText(t.lines):
		same = len(t.streamed) - 1 // the model knows where the cursor is
	case withCursor:
		return t.withCursor()
	default:
		return t.lines
	}
	kept := len(t.lines) - (len(t.streamed) - same)
	drawn := c.model.Styled(withCursor, false)
	return slices.Concat(t.lines[:max(kept, 0)], drawn[min(same, len(drawn)):])
}

func (t *paneText) withCursor() []string {
	if last := len(t.lines) - 1; t.open && last >= 0 {
		return append(slices.Clone(t.lines[:last]), t.lines[last]+ansi.ResetStyle+t.spaces+cursorCell)
	}
	return append(slices.Clone(t.lines), cursorCell)
}

// colourLike returns plain lines with the colours that the same text had on the page, or has in the stream.
//
// Lines that read the same are paired in order. If the pane has fewer, its oldest have scrolled away. If it has
// more, the others are the user's and came later, unless this is its first read, which reaches further back.
func colourLike(plain, shown, streamed []string, first bool) []string {
	known := byText(shown)
	for text, lines := range byText(streamed) {
		if len(lines) > len(known[text]) { // the last read was behind the stream
			known[text] = lines
		}
	}
	coloured := make([]string, len(plain))
	for i, line := range plain {
		coloured[i] = strings.Map(withoutControl, line)
	}
	inPane, passed := byText(coloured), map[string]int{}
	for i, line := range coloured {
		text := textOnly(line)
		at, extra := passed[text], len(inPane[text])-len(known[text])
		if passed[text]++; first || extra < 0 {
			at -= extra
		}
		if text != "" && at >= 0 && at < len(known[text]) {
			coloured[i] = known[text][at]
		}
	}
	const reach = 50 // a question is near the end at the first read after its answer
	for _, styled := range streamed[max(len(streamed)-reach, 0):] {
		if text := textOnly(styled); text != "" && len(inPane[text]) == 0 {
			colourInterrupted(coloured[max(len(coloured)-reach, 0):], styled)
		}
	}
	return coloured
}

// colourInterrupted colours a line of the stream into which the pane has put something: the next prompt, or the
// user's answer. The rest of it, if there is any, is then the pane's next line.
func colourInterrupted(lines []string, styled string) {
	whole := textOnly(styled)
	for i, line := range slices.Backward(lines) {
		head := whole
		if i+1 < len(lines) && !strings.HasPrefix(textOnly(line), whole) {
			head = strings.TrimSuffix(whole, textOnly(lines[i+1]))
		}
		inserted, found := strings.CutPrefix(textOnly(line), strings.TrimRight(head, " "))
		if !found || strings.TrimSpace(head) == "" {
			continue
		}
		lines[i] = ansi.Truncate(styled, screen.Width(strings.TrimRight(head, " ")), "") + ansi.ResetStyle + inserted
		if head != whole {
			lines[i+1] = ansi.TruncateLeft(styled, screen.Width(head), "")
		}
		return
	}
}

func byText(lines []string) map[string][]string {
	grouped := make(map[string][]string, len(lines))
	for _, line := range lines {
		text := textOnly(line)
		grouped[text] = append(grouped[text], line)
	}
	return grouped
}

// textOnly returns what a line reads as. One terminal keeps a tab where another has spaces.
func textOnly(line string) string {
	const tabStop = 8
	if strings.Contains(line, "\x1b") {
		_, line = parseRuns(line)
	}
	for {
		left, right, found := strings.Cut(line, "\t")
		if !found {
			return strings.TrimRight(line, " ")
		}
		line = left + strings.Repeat(" ", tabStop-screen.Width(left)%tabStop) + right
	}
}

func lastText(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return textOnly(lines[len(lines)-1])
}

func plainLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.Map(withoutControl, line))
	}
	return lines
}

func withoutControl(r rune) rune {
	if unicode.IsControl(r) && r != '\t' {
		return -1
	}
	return r
}

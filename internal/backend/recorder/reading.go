package recorder

import (
	"slices"
	"strings"
	"time"

	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/text/screen"
)

// startTimeout is the wait for a start mark on a screen that has changed so much that the mark may have come and gone.
const startTimeout = 500 * time.Millisecond

// Text is one read of a pane.
type Text struct {
	// Lines are the scrollback and then every row of the screen, blank ones included.
	// Wrapped rows are joined. Tabs and spaces that a program printed are kept.
	Lines []string `json:"lines"`
	Cols  int      `json:"cols"`
	Rows  int      `json:"rows"`
	// Modes is nil if the terminal program does not tell them with the text.
	Modes *ScreenModes `json:"modes,omitempty"`
}

// ScreenModes are the state of a screen apart from its text.
type ScreenModes struct {
	Cursor    terminal.Cursor `json:"cursor"`
	Alternate bool            `json:"alternate,omitempty"` // the alternate screen is showing
	AppCursor bool            `json:"appCursor,omitempty"` // arrow keys are to be sent as ESC O A
}

// Screen returns the rows that a person sees.
func (t Text) Screen() terminal.Screen {
	s := newPaneText(t)
	screen := terminal.Screen{Rows: s.screen}
	if s.filled > 0 {
		screen.LastLine = s.lines[s.filled-1] + s.spaces
	}
	for n := len(screen.Rows); n > 0 && screen.Rows[n-1] == ""; n-- {
		screen.Rows = screen.Rows[:n-1]
	}
	if m := t.Modes; m != nil {
		screen.Cursor, screen.Alternate, screen.AppCursor = &m.Cursor, m.Alternate, m.AppCursor
	}
	return screen
}

// Tail is as in terminal.View.
func (t Text) Tail(n int) []string {
	s := newPaneText(t)
	return s.lines[s.filled-min(max(n, 0), s.filled) : s.filled]
}

// WithoutZshMarks drops the % or # that zsh puts after output with no final newline. The
// spaces with which it then fills the row tell that from a sign of the output's own.
func (t Text) WithoutZshMarks() Text {
	t.Lines = slices.Clone(t.Lines)
	for i, line := range t.Lines {
		text := strings.TrimRight(line, " ")
		marked := text != line && len(text) > 1 && strings.ContainsAny(text[len(text)-1:], "%#")
		if marked && screen.Width(line)%max(t.Cols, 1) == 0 && text[len(text)-2] != ' ' { // with a space it is a prompt's
			t.Lines[i] = text[:len(text)-1]
		}
	}
	return t
}

// A Reading is a pane's Text with what its reader knows beside it.
type Reading struct {
	Text
	// Began is when the pane was asked. A reading that overlaps the last one may be older, and is passed over.
	Began time.Time `json:"began"`
	// Raw is set if a full-screen program could have been in front, and Editing if a shell's line editor was.
	Raw     bool `json:"raw,omitempty"`
	Editing bool `json:"editing,omitempty"`
	// Alternate answers AskAlternate, and Repeated is set after ReadAgain.
	Alternate *bool `json:"alternate,omitempty"`
	Repeated  bool  `json:"repeated,omitempty"`
	// Purpose is empty for a reading that only follows the command.
	Purpose Purpose `json:"purpose,omitempty"`
}

// A Purpose is what else a Reading is for.
type Purpose string

// The purposes.
const (
	Before Purpose = "before" // the submitted command is about to be typed, so none of this is its output
	Last   Purpose = "last"   // another command is about to be submitted, so this one's transcript must end
)

// A Request is what a Recorder asks of whoever can read the pane.
type Request string

// The requests. Wanted returns the first three, and Read the last two.
const (
	ReadSoon     Request = "soon"      // a mark may show at any time
	ReadNow      Request = "now"       // a report is held back until the pane has been read
	ReadOutput   Request = "output"    // the transcript is only as new as the last read
	ReadAgain    Request = "again"     // what is awaited is not drawn yet
	AskAlternate Request = "alternate" // hand the same reading over again, with Alternate set
)

// Wanted says whether a read of the pane would tell anything new.
func (r *Recorder) Wanted() Request {
	o := r.output
	streaming := o.stream != nil && o.stream.begun && !o.complete
	switch {
	case r.held.waiting() && !streaming:
		return ReadNow
	case r.awaitsMarks() && !streaming:
		return ReadSoon
	case o.scrape != nil && !o.complete && !r.state.Command.Started.IsZero(), r.comparisonDue():
		return ReadOutput
	}
	return ""
}

// WantsTextBefore reports whether the pane should be read before the submitted command is typed.
func (r *Recorder) WantsTextBefore() bool { return r.output.Marked || r.lastRead == nil }

// Read takes a pane's text.
func (r *Recorder) Read(read Reading, now time.Time) Request {
	o := r.output
	outdated := read.Began.Before(r.readTime) || read.Began.Before(o.submitted)
	if outdated && read.Purpose != Before && read.Alternate == nil {
		isFinal := read.Purpose == Last || r.state.Command.Phase.Done()
		if r.Wanted() == ReadNow || r.Wanted() == ReadOutput && isFinal {
			return ReadAgain
		}
		return ""
	}
	r.now, r.readTime = now, now
	s := newPaneText(read.Text)
	if read.Purpose == Before {
		r.lastRead = s.firstHashes(max(s.filled-1, 0)) // the prompt's line is about to change
		if o.scrape != nil {
			o.scrape.lastRead = r.lastRead
		}
		return ""
	}
	if r.awaitsMarks() && r.findMarks(s, read) == ReadAgain {
		return ReadAgain
	}
	switch c := r.state.Command; {
	case o.stream != nil:
		return r.compare(s, read)
	case o.scrape == nil || o.complete || c.Started.IsZero():
	case c.Phase.Done():
		return r.readEnded(s, read)
	default:
		return r.readRunning(s, read)
	}
	return ""
}

// findMarks follows a command that was typed between marks.
func (r *Recorder) findMarks(s *paneText, read Reading) Request {
	o := r.output
	c := o.scrape
	if c == nil {
		c = r.newScrape()
	}
	f := c.find(s)
	shown := f.start >= 0 || f.end >= 0
	// The tap's bytes are recorded before the pane gets them, but the pipe's may be behind.
	if st := o.stream; st != nil && !o.complete && (shown && !st.begun || f.end >= 0) {
		if st.markSeenAt.IsZero() {
			st.markSeenAt = r.now
		}
		if (st.begun || st.source == Pipe) && r.now.Sub(st.markSeenAt) < promptTimeout {
			return ReadAgain
		}
		r.StreamLost(st.source, r.now) // something, such as a far tmux, redraws the marks
	}
	if shown || r.marksScrolledAway(c, s, read) {
		r.applyMark(shell.Mark{Token: o.Token}, true)
	}
	if f.end >= 0 {
		r.applyMark(f.mark, true)
	}
	if r.held.waiting() && read.Began.Sub(r.held.since) < promptTimeout {
		return ReadAgain
	}
	if r.held.waiting() {
		r.releaseReports()
		o.done = r.held.since
	}
	return ""
}

// marksScrolledAway reports whether a command has begun, though its mark was gone before any read: a flood, a clear
// or the alternate screen has taken it, and the typed line with it. At a prompt, it is the user who has erased the line.
func (r *Recorder) marksScrolledAway(c *scrape, s *paneText, read Reading) bool {
	if r.state.Command.Phase != shell.Sent || r.now.Sub(r.output.submitted) < startTimeout || c.lastRead == nil || read.Editing {
		return false
	}
	if r.output.FarApproval {
		return false // its line has no token to look for, and the user may take their time
	}
	unchanged := slices.Equal(c.lastRead.Lines, s.hashes[:max(s.filled-1, 0)])
	return !unchanged && !slices.ContainsFunc(s.lines, func(line string) bool { return strings.Contains(line, " "+c.token) })
}

// alternate says whether the alternate screen was showing, or nil if the terminal has yet to be asked.
func (read Reading) alternate() *bool {
	if read.Modes != nil {
		return &read.Modes.Alternate
	}
	return read.Alternate
}

// readRunning takes in the text of a command that is still printing.
func (r *Recorder) readRunning(s *paneText, read Reading) Request {
	c := r.output.scrape
	f := c.find(s)
	age := r.now.Sub(r.state.Command.Started)
	mayNotBeDrawn := age < startTimeout || f.undisturbed && age < markTimeout
	hidden := !c.begun && f.start < 0 && f.end < 0 && mayNotBeDrawn
	// A mark on the screen shows that the screen is the command's own, even if it is tmux's alternate one.
	if doubtful := read.Raw || f.lost || read.Modes != nil; !hidden && f.start < s.top && doubtful {
		switch alternate := read.alternate(); {
		case alternate == nil:
			return AskAlternate
		case !*alternate && read.Modes == nil && read.Raw && f.lost && !read.Repeated:
			return ReadAgain // the program may have left it between the two requests
		default:
			hidden = *alternate
		}
	}
	switch last := read.Purpose == Last; {
	case hidden && last:
		r.keep(c.abandon(false))
	case last:
		r.finishScrape(s, f, false)
	case !hidden:
		r.keep(c.advance(s, f))
	}
	return ""
}

// readEnded takes in the text of a command that is done, once its end has been drawn.
func (r *Recorder) readEnded(s *paneText, read Reading) Request {
	o, timeout := r.output, r.endTimeout()
	f := o.scrape.find(s)
	if f.end < 0 && timeout == promptTimeout {
		f.end = r.outerEnd(s, f.from)
	}
	usersTextFollows := r.state.Prompts > o.prompts+1 || f.lost && (timeout == markTimeout || r.state.Prompts == o.prompts)
	switch {
	case f.end >= 0:
	case f.endAbove: // the mark and the prompt are drawn over its text
		f.lost = true
	case read.Began.Sub(o.done) < timeout:
		return ReadAgain
	case usersTextFollows: // and nothing tells the two apart
		r.keep(o.scrape.abandon(true))
		return ""
	}
	r.finishScrape(s, f, read.Raw || s.cursorAfterText())
	return ""
}

func (r *Recorder) finishScrape(s *paneText, f span, atPrompt bool) {
	if f.end < 0 {
		r.noteOuter()
	}
	r.keep(r.output.scrape.finish(s, f, atPrompt))
}

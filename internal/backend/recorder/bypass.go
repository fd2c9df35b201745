package recorder

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// Some text reaches a pane without passing the tap: what a program writes to /dev/tty, the tty's echo of
// an answer, and the shell's own notices. When there is reason to think so, the pane is read. If it shows the
// whole command and more than the tap saw, its text is the output. Otherwise the tap's is, with a hint.

const (
	// drawTime is how long a running command must be silent before the pane is read.
	drawTime = 100 * time.Millisecond
	// questionSilence is the least time that a person takes to answer a question.
	questionSilence = 150 * time.Millisecond
	// On some systems a write to another terminal looks like one to this pane. So after
	// each read that found nothing, the time to the next grows, between these two.
	minFruitlessGap, maxFruitlessGap = 2 * time.Second, time.Minute
)

// A bypass is what is known of text that went round the tap.
type bypass struct {
	writes   int
	lastByte time.Time
	// suspected holds until the command has ended and the pane has been read. certain is set if the system showed the write.
	suspected, certain bool
	// asked is set while the last text is a question, whose answer the tty would echo.
	asked bool
	// followed is set once the tap has had bytes after such a write.
	followed bool
	// foreignText is set when the pane has text that is not the command's: type-ahead, or rows of the alternate screen.
	foreignText bool
	// movedUp is set when the start mark may have been overwritten.
	movedUp bool

	// While the command runs: stale is set when a read may tell more, and not before nextRead.
	stale    bool
	nextRead time.Time
	gap      time.Duration
	// fromPane is the pane's text from the start mark on, and lastLine its unfinished line once that mark has scrolled away.
	fromPane, lastLine string
}

// An Ending is what the tap knows when a command leaves it.
type Ending struct {
	Suspect    bool // the shell may have printed a notice, or a bypass would not have shown
	TypedAhead bool // the pane shows keys that the command did not read
	MovedUp    bool
}

// Suspect says that text may have gone round the tap just now. urgent is for a reason that is this pane's own,
// such as a password prompt, and certain for a write that the system has shown.
func (r *Recorder) Suspect(urgent, certain bool, now time.Time) {
	s := r.openStream(Tap)
	if s == nil || !s.begun {
		return
	}
	b := &s.bypass
	b.suspected, b.stale, b.lastByte = true, true, now
	b.certain = b.certain || certain && !r.screen.Alternate() // what is drawn there is not output
	if urgent || certain {
		b.nextRead, b.gap = time.Time{}, 0
	}
}

// Echoing is called now and then while the tty echoes. The echo of the answer to a question would go round the tap.
func (r *Recorder) Echoing(now time.Time) {
	s := r.openStream(Tap)
	if s == nil || !s.begun || s.bypass.asked || now.Sub(s.bypass.lastByte) < questionSilence {
		return
	}
	_, column := r.screen.Cursor()
	s.bypass.asked = column > 0 && decide.LooksLikeQuestion(r.screen.Live())
}

// Echo takes keys that are about to be typed at a tty which echoes them, and so shows them round the tap.
func (r *Recorder) Echo(keys string, now time.Time) {
	text, entered := strings.CutSuffix(keys, "\r")
	switch {
	case strings.ContainsFunc(text, unicode.IsControl):
		r.Suspect(true, false, now)
	case entered:
		text += "\r\n"
		fallthrough
	default:
		if s := r.openStream(Tap); s != nil && s.begun {
			r.now, s.bypass.asked = now, false
			r.render(s, append(s.marks.rest(), text...))
		}
	}
}

// Suspicious reports whether the pane would be read if the command ended now.
func (r *Recorder) Suspicious() bool {
	s := r.openStream(Tap)
	return s != nil && (s.bypass.suspected || s.bypass.asked)
}

func (b *bypass) noteBytes(alternate bool, now time.Time) {
	b.writes++
	b.lastByte, b.lastLine, b.followed = now, "", b.certain
	b.foreignText = b.foreignText || alternate
	b.stale = b.stale || b.fromPane != ""
	if b.asked { // the user has answered
		b.asked, b.suspected, b.stale, b.nextRead = false, true, true, time.Time{}
	}
}

func (b *bypass) noteEnding(how Ending) {
	b.suspected = b.suspected || b.asked || how.Suspect
	b.foreignText, b.movedUp = b.foreignText || how.TypedAhead, how.MovedUp
}

// show returns the output of a running command, given the tap's.
func (b *bypass) show(settled int64, live string) terminal.Live {
	switch {
	case b.fromPane != "" && !b.foreignText:
		return terminal.Live{Text: b.fromPane}
	case b.lastLine != "" && !strings.HasSuffix(strings.TrimSpace(live), strings.TrimSpace(b.lastLine)):
		live = withoutOpenLine(live) + b.lastLine
	}
	return terminal.Live{Settled: settled, Text: live}
}

// comparisonDue reports whether the pane should be read for text that went round the tap.
func (r *Recorder) comparisonDue() bool {
	s := r.output.stream
	if s == nil || !s.begun {
		return false
	}
	b := &s.bypass
	if r.output.complete {
		return b.suspected
	}
	drawn := r.now.Sub(b.lastByte) >= drawTime && !r.now.Before(b.nextRead)
	return b.stale && !r.screen.Alternate() && (drawn || b.fromPane != "")
}

// settleBypass keeps the tap's text of a command that has ended, if the pane's is mixed with other text.
func (r *Recorder) settleBypass() {
	if b := &r.output.stream.bypass; b.foreignText {
		r.keepTapsText()
	}
}

func (r *Recorder) keepTapsText() {
	b := &r.output.stream.bypass
	if b.suspected = false; b.certain {
		r.openTranscript().MarkBypassed()
	}
}

// compare chooses between the tap's text and the pane's.
func (r *Recorder) compare(s *paneText, read Reading) Request {
	if !r.comparisonDue() {
		return ""
	}
	o := r.output
	b, f := &o.stream.bypass, (&scrape{token: o.Token}).find(s)
	if !o.complete {
		return r.compareRunning(s, f, read)
	}
	mayNotBeDrawn := read.Began.Sub(b.lastByte) < promptTimeout+drawTime || read.Began.Sub(o.done) < promptTimeout
	if f.end < 0 && mayNotBeDrawn {
		return ReadAgain
	}
	// With no mark above it, all that the pane has is the command's, whose start has scrolled away.
	scrolled := f.start < 0 && f.end >= 0 && !b.movedUp && !slices.ContainsFunc(s.lines[:f.end], shell.IsMark)
	if f.end < 0 || f.start < 0 && !scrolled {
		r.keepTapsText()
		return ""
	}
	f.from = f.start + 1
	text := upToMark(s, f)
	switch shown := countVisible([]byte(text)); {
	case shown > o.visible:
		if o.transcript.Replace(text); scrolled {
			o.transcript.MarkLost()
		}
		fallthrough
	case shown == o.visible && !scrolled, !b.followed && r.endsAsTapped(text):
		b.suspected = false
	default:
		r.keepTapsText()
	}
	return ""
}

// endsAsTapped reports whether a pane's text has nothing after the tap's last line, but for the echo of a Ctrl-C.
func (r *Recorder) endsAsTapped(text string) bool {
	last := strings.Join(r.screen.Tail(1), "")
	return last != "" && strings.HasSuffix(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), "^C")), strings.TrimSpace(last))
}

// compareRunning looks for a question that was put to /dev/tty. The transcript is left alone until the end.
func (r *Recorder) compareRunning(s *paneText, f span, read Reading) Request {
	b := &r.output.stream.bypass
	if f.end >= 0 {
		return "" // it has ended, and the final comparison covers it
	}
	alternate := read.alternate()
	if alternate == nil && read.Raw {
		return AskAlternate
	}
	b.stale, b.fromPane, b.lastLine = false, "", ""
	switch text := s.liveText(f.start + 1); {
	case alternate != nil && *alternate: // a menu that draws on /dev/tty, none of which is output
		b.certain = false
	case f.start >= 0 && !b.foreignText:
		if countVisible([]byte(text)) > r.output.visible+countVisible([]byte(r.screen.Live())) {
			b.fromPane = text
		}
	default:
		if b.lastLine = text[len(withoutOpenLine(text)):]; b.certain {
			r.openTranscript().MarkBypassed()
		}
	}
	if b.fromPane == "" {
		b.gap = min(max(4*b.gap, minFruitlessGap), maxFruitlessGap)
		b.nextRead = r.now.Add(b.gap)
	}
	return ""
}

// countVisible counts the characters of UTF-8 text that are not blank. Terminals do not give blank space back exactly.
func countVisible(text []byte) (n int) {
	for _, c := range text {
		if c > ' ' && c&0xc0 != 0x80 {
			n++
		}
	}
	return n
}

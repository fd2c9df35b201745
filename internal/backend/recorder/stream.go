package recorder

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/shell"
)

// A Source is where a pane's command gets its text.
type Source int

// The sources.
const (
	PaneText Source = iota
	Tap             // the hook points the shell at it, or a program that is in front already prints there
	Pipe            // the terminal program copies all that the pane prints
)

// A stream is the bytes of a pane in which a command's output is expected.
type stream struct {
	source Source
	marks  markFinder
	// taken is set once the hook has asked for the tap, and begun once the output has started.
	taken, begun bool
	// end is the command's own end mark, if the stream has shown it.
	end *shell.Mark
	// markSeenAt is when the pane's text first showed a mark that the stream had not.
	markSeenAt time.Time
	bypass     bypass
}

// Expect names the source of the submitted command's text. If a stream turns out not to have it, the pane is read.
// exact says that the pane is unlikely to be read for it, so the last read will be of no more use.
func (r *Recorder) Expect(source Source, exact bool) {
	o := r.output
	if exact {
		r.lastRead = nil
	}
	if source == PaneText {
		o.scrape = r.newScrape()
		return
	}
	o.stream = &stream{source: source, marks: markFinder{token: o.Token, outer: r.outer}}
}

// openStream returns the command's stream if that comes from source and has not ended, or else nil.
func (r *Recorder) openStream(source Source) *stream {
	if o := r.output; o.stream != nil && o.stream.source == source && !o.complete {
		return o.stream
	}
	return nil
}

// Streaming reports whether a pane's screen is being drawn by the command's own bytes.
func (r *Recorder) Streaming() bool { return r.output.stream != nil && r.output.capturing }

// SeeksMark reports whether the tap's bytes are being searched for a mark.
func (r *Recorder) SeeksMark() bool {
	s := r.openStream(Tap)
	return s != nil && !s.marks.toEnd
}

// Tapped reports whether those bytes come through the tap.
func (r *Recorder) Tapped() bool { return r.Streaming() && r.output.stream.source == Tap }

// BetweenSequences reports whether they have stopped where other bytes can be put in without harm.
func (r *Recorder) BetweenSequences() bool {
	return !r.Streaming() || !r.screen.InSequence() && len(r.output.stream.marks.line) == 0
}

// Feed takes bytes of a pane, as its terminal gets them.
func (r *Recorder) Feed(source Source, p []byte, now time.Time) {
	r.takeFarReports(p, now)
	s := r.openStream(source)
	if s == nil {
		r.output.ahead.follow(p, now)
		return
	}
	r.now = now
	if mayBeMark := r.output.Marked || bytes.IndexByte(s.marks.line, ansi.ESC) >= 0; !mayBeMark && r.mayBeEcho(p) {
		r.render(s, s.marks.rest())
		r.noteEcho(p)
		r.render(s, p)
		return
	}
	text, ended := s.marks.scan(p, now)
	if s.marks.started {
		r.beginStream(s)
	}
	r.render(s, text)
	if ended == nil {
		if s.marks.started && !r.mayBeEnding(s.marks.line) {
			r.render(s, s.marks.rest())
		}
		return
	}
	r.finishStream(func(text string) string { return strings.TrimSuffix(text, "\n") }) // an end mark follows a newline of its own
	r.output.ahead.follow(p[max(bytes.LastIndex(p, []byte(ended.Token)), 0):], now)
	if ended.Token == r.output.Token {
		s.end = ended
		r.applyMark(*ended, false)
	}
}

// mayBeEnding reports whether an unfinished line may be part of the end mark, and so is worth holding back. The escape
// sequence ahead of the mark counts where its newline could be taken for the echo of a key.
func (r *Recorder) mayBeEnding(line []byte) bool {
	return bytes.IndexByte(line, ansi.ESC) >= 0 && !r.screen.Alternate() || shell.MayBeginEndMark(ansi.Strip(string(line)))
}

// beginStream starts on the screen's bottom row. The pane's cursor is usually there, and output
// that moves above its own start then lands on older rows, and not on itself.
func (r *Recorder) beginStream(s *stream) {
	if s.begun {
		return
	}
	s.begun, s.bypass.lastByte = true, r.now
	if r.screen.Alternate() {
		r.draw([]byte(ansi.ResetModeAltScreenSaveCursor))
	}
	r.draw([]byte(CommandStart))
	if _, column := r.screen.Cursor(); column > 0 {
		_, _ = r.screen.Write([]byte("\r\n")) // a screen takes anything
	}
	_, rows := r.screen.Size()
	if row, _ := r.screen.Cursor(); row < rows-1 {
		_, _ = fmt.Fprintf(r.screen, "\x1b[r\x1b[%dL\x1b[%dH", rows-1-row, rows)
	}
	r.screen.ResetRepainted()
	r.Resume()
	r.applyMark(shell.Mark{Token: r.output.Token}, false)
}

func (r *Recorder) render(s *stream, p []byte) {
	if !s.begun || len(p) == 0 {
		return
	}
	r.notePrinted(p)
	r.draw(p)
	s.bypass.noteBytes(r.screen.Alternate() || bytes.Contains(p, []byte(ansi.SetModeAltScreenSaveCursor)), r.now)
}

func (r *Recorder) draw(p []byte) {
	if _, _ = r.screen.Write(p); r.opts.Drawn != nil { // a screen takes anything
		r.opts.Drawn(p)
	}
}

func (r *Recorder) finishStream(edit func(string) string) {
	s := r.output.stream
	r.render(s, s.marks.rest())
	r.finish(edit)
	r.settleBypass()
}

// finishUnended ends a stream whose end mark has not come. If a shell has reported since, its prompt is left out.
func (r *Recorder) finishUnended() {
	r.noteOuter()
	if r.state.Command.Phase.Done() {
		r.finishStream(withoutOpenLine)
	} else {
		r.finishStream(nil)
	}
}

func withoutOpenLine(text string) string { return text[:strings.LastIndexByte(text, '\n')+1] }

// cutShort completes the transcript with what has been seen so far.
func (r *Recorder) cutShort() {
	switch o := r.output; {
	case o.complete:
	case o.scrape != nil:
		r.keep(o.scrape.abandon(false))
	case o.stream != nil && o.stream.begun:
		r.finishUnended()
	default:
		r.finish(nil)
	}
}

// StreamLost says that a source has stopped. The rest of the command is read from the pane.
func (r *Recorder) StreamLost(source Source, now time.Time) {
	r.forgetFar()
	if s := r.openStream(source); s != nil {
		r.now = now
		r.render(s, s.marks.rest())
		r.finish(nil)
		r.continueFromText()
	}
}

// TapRevoked says that the tap can no longer be written to, so what is printed there is lost. The pane is read instead.
func (r *Recorder) TapRevoked(now time.Time) {
	if s := r.openStream(Tap); s != nil && s.begun {
		r.StreamLost(Tap, now)
		r.openTranscript().MarkLost()
	}
}

// Take is the hook's request for the tap. With atMark, the output starts after a start mark that comes
// through the tap, and otherwise at once. It is refused if the hook has given up waiting for the answer.
func (r *Recorder) Take(token string, atMark bool, now time.Time) bool {
	s := r.openStream(Tap)
	if s == nil || r.output.Token != token || r.state.Command.Phase.Done() {
		return false
	}
	r.now, s.taken, s.marks.toEnd = now, true, !r.output.Marked
	if !atMark {
		s.marks.started = true
		r.beginStream(s)
	}
	return true
}

// Release is the hook's word that the shell has left the tap. That ends whichever command is recording,
// which is a later one if the shell ran ssh. It reports whether the alternate screen was left showing.
func (r *Recorder) Release(how Ending, now time.Time) (alternate bool) {
	s := r.openStream(Tap)
	if s == nil || !s.begun {
		return false
	}
	r.now, alternate = now, r.screen.Alternate()
	s.bypass.noteEnding(how)
	r.finishStream(nil)
	return alternate
}

// Tick does what waits for time to pass. It returns how soon it should be called again, or 0 if there is no need.
func (r *Recorder) Tick(now time.Time) (next time.Duration) {
	r.now = now
	o, phase := r.output, r.state.Command.Phase
	s := o.stream
	if next = r.judgeEchoes(false); s == nil || o.complete && !r.held.waiting() {
		return next
	}
	overdue := func(since time.Time, limit time.Duration) bool {
		left := limit - now.Sub(since)
		if left > 0 && (next == 0 || left < next) {
			next = left
		}
		return left <= 0
	}
	if s.begun && len(s.marks.line) > 0 && overdue(s.marks.since, markDelay) {
		r.render(s, s.marks.rest())
	}
	if o.capturing && overdue(r.printed, markDelay) {
		o.transcript.Flush() // so that little is lost if this process is killed
	}
	if s.begun && r.held.waiting() && (o.complete || overdue(r.held.since, promptTimeout)) {
		r.releaseReports()
		phase = r.state.Command.Phase
		o.done = r.held.since
	}
	started := r.state.Command.Started
	switch {
	case o.complete || started.IsZero():
	case s.source == Tap && phase == shell.Ended && s.bypass.writes == 0 && !o.Marked:
		if overdue(o.done, promptTimeout) {
			r.fallBackToText() // the hook would have released a tap that it had switched to
		}
	case s.begun && phase.Done() && overdue(o.done, r.endTimeout()):
		r.finishUnended()
	case s.begun:
	case s.source == Tap && !s.taken, phase.Done() && overdue(o.done, r.endTimeout()), overdue(started, markTimeout):
		r.fallBackToText()
	}
	return next
}

// fallBackToText gives up on a stream that has brought nothing.
func (r *Recorder) fallBackToText() {
	r.Pause()
	r.output.stream, r.output.scrape = nil, r.newScrape()
}

// Draining reports whether the command is done, and the last of its bytes are still on their way, or being told from type-ahead.
func (r *Recorder) Draining() bool {
	o, c := r.output, r.state.Command
	return o.ahead.after != nil || o.stream != nil && !o.complete && c.Phase.Done() && !c.Started.IsZero()
}

// Complete reports whether the command's transcript is final.
func (r *Recorder) Complete() bool { return r.output.complete && !r.comparisonDue() }

// CommandStart undoes the modes that a pane's last command may have left. It is drawn by itself
// ahead of each command's bytes, so a viewer also knows by it where one starts.
const CommandStart = ansi.ResetModeCursorKeys + ansi.ShowCursor + ansi.ResetStyle

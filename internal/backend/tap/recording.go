//go:build linux || darwin

package tap

import (
	"bytes"
	"io"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/shell"
	"termbridge/internal/text/screen"
	"termbridge/internal/text/transcript"
)

// questionSilence is the least time that a person takes to answer a question.
const questionSilence = 150 * time.Millisecond

// A recording renders one command's bytes into its transcript.
type recording struct {
	shell.Command
	dir        string
	cols, rows int
	marks      markFinder

	piped    bool           // its bytes come through the pipe, which nothing can go round
	byLine   bool           // as in Plan
	taken    bool           // the hook has pointed the shell at the tap
	screen   *screen.Screen // nil before the first byte and after the last
	out      *transcript.Writer
	diverted io.Writer // takes the screen's text in place of out
	complete bool
	settled  int64 // once it is complete
	bytes    int64
	lastByte time.Time

	bypassed   bool // since the pane was last compared
	doubted    bool // the pane is to be compared at the end in any case
	asked      bool // the last text is a question
	typedAhead bool // the pane shows keys that the command did not read
	wandered   bool // the cursor has moved up, so the start mark may be overwritten
	fullScreen bool // the alternate screen was used, and its rows may be in the scrollback
	tentative  *Output

	// owed is the offset in the transcript at which something was surely written round the
	// tap, until the pane has been compared from there on. missed is set if that place had left the pane.
	owed   *int64
	missed bool
}

// Write takes the screen's settled text.
func (r *recording) Write(p []byte) (int, error) {
	if r.diverted != nil {
		return r.diverted.Write(p)
	}
	return r.out.Write(p)
}

func (r *recording) running() bool { return r.screen != nil }

func (r *recording) begin() {
	if r.running() || r.complete {
		return
	}
	r.out, r.lastByte = transcript.Create(r.dir, r.ID), time.Now()
	r.newScreen()
}

// newScreen starts on the bottom row. The pane's cursor is usually there, and output that
// moves above its own start then lands on older rows, and not on itself.
func (r *recording) newScreen() {
	r.screen = screen.New(r.cols, r.rows, screen.Hooks{})
	_, _ = r.screen.Write(bytes.Repeat([]byte{'\n'}, r.rows)) // a screen takes anything
	r.screen.StartCapture(r)
}

// feed takes bytes as the terminal gets them.
func (r *recording) feed(p []byte) {
	if r.complete {
		return
	}
	output, ended := r.marks.scan(p)
	if r.marks.started {
		r.begin()
	}
	r.render(output)
	if ended {
		// An end mark follows a newline of its own.
		r.finish(func(text string) string { return strings.TrimSuffix(text, "\n") })
	}
}

func (r *recording) render(p []byte) {
	if !r.running() || len(p) == 0 {
		return
	}
	_, _ = r.screen.Write(p) // a screen takes anything
	r.bytes, r.lastByte = r.bytes+int64(len(p)), time.Now()
	r.fullScreen = r.fullScreen || r.screen.Alternate()
	if r.tentative != nil || r.asked {
		r.tentative, r.asked, r.bypassed = nil, false, true
	}
}

// tick does what waits for time to pass.
func (r *recording) tick() {
	if !r.running() {
		return
	}
	r.render(r.marks.overdue())
	r.out.Flush() // so that little is lost if the helper is killed
}

// noteWrite is called when something else has written to the pane, or may have. A shell that
// redirects by a line does so itself, until it sends a first byte through the tap.
func (r *recording) noteWrite(surely bool) {
	if r.byLine && r.bytes == 0 {
		return
	}
	r.noteBypass()
	// What is drawn on the alternate screen is not output.
	if surely && r.owed == nil && r.running() && !r.piped && !r.screen.Alternate() {
		r.owed = new(r.out.Flush() + int64(len(r.screen.Live())))
	}
}

// noteBypass is called when text may have gone round the tap. The terminal needs a moment to draw it.
func (r *recording) noteBypass() {
	if r.running() {
		r.bypassed, r.lastByte = true, time.Now()
	}
}

func (r *recording) resize(cols, rows int) {
	r.cols, r.rows = cols, rows
	if r.running() {
		r.screen.Resize(cols, rows)
	}
}

// noteQuestion is called while the tty would echo an answer. That echo is never in the tap.
func (r *recording) noteQuestion() {
	if !r.running() || r.asked || time.Since(r.lastByte) < questionSilence {
		return
	}
	_, column := r.screen.Cursor()
	r.asked = column > 0 && decide.LooksLikeQuestion(r.screen.Live())
	r.doubted = r.doubted || r.asked
}

// finish ends the transcript. edit, if not nil, may change the text that was still on the screen.
func (r *recording) finish(edit func(string) string) {
	if r.running() {
		r.render(r.marks.rest())
		last := r.stopScreen()
		if edit != nil {
			last = edit(last)
		}
		_, _ = io.WriteString(r.out, last) // the transcript itself records a loss
		r.closeTranscript()
	}
	r.bypassed = r.bypassed || r.tentative != nil || r.owed != nil
	r.complete, r.tentative = true, nil
}

// stopScreen returns the text that was still on the screen.
func (r *recording) stopScreen() string {
	var last strings.Builder
	r.diverted = &last
	r.screen.StopCapture()
	r.screen, r.diverted = nil, nil
	return last.String()
}

func (r *recording) closeTranscript() {
	r.settled = r.out.Flush()
	_ = r.out.Close() // the transcript itself records a loss
}

func withoutOpenLine(text string) string { return text[:strings.LastIndexByte(text, '\n')+1] }

func (r *recording) output() Output {
	o := Output{
		Begun: r.taken && !r.complete || r.out != nil, Complete: r.complete, Settled: r.settled, Bytes: r.bytes,
		Quiet: time.Since(r.lastByte), Bypassed: r.bypassed && !r.piped && !r.typedAhead && !r.fullScreen,
		Missed: r.missed || r.owed != nil && (r.complete || r.fullScreen),
	}
	if r.running() {
		o.Settled, o.Live = r.out.Flush(), r.screen.Live()
		o.Repainted, o.AppCursor = r.screen.Repainted(), r.screen.AppCursor()
	}
	if r.tentative != nil {
		o.Settled, o.Live = r.tentative.Settled, r.tentative.Live
	}
	return o
}

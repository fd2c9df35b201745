// Package recorder turns what a session prints, and what its shell reports, into the shell's state, each
// command's transcript and a screen. It does no I/O and reads no clock, and every session has one.
//
// A command's text has one source:
//
//   - the whole stream of a pty that termbridge owns, with the hook's reports inside it (Write);
//   - in a pane, the bytes from the tap or from tmux's pipe (stream.go);
//   - failing those, the pane's text, which a server reads and hands over (reading.go).
package recorder

import (
	"bytes"
	"cmp"
	"io"
	"strings"
	"time"

	"termbridge/internal/core/signals"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/text/screen"
	"termbridge/internal/text/transcript"
)

// A Transcript keeps one command's text. It records its own failures, so that a full disk never stops a command.
type Transcript interface {
	io.Writer
	// Flush makes what was written readable, and returns how many bytes that is.
	Flush() int64
	// Replace puts text in place of all that was written, even after Close.
	Replace(text string)
	// Remove takes out those of the spans, which are in order, that are still where they were. It is called after Close.
	Remove(spans []transcript.Span)
	// MarkLost says that text is missing, and MarkBypassed that what went to /dev/tty may be.
	MarkLost()
	MarkBypassed()
	Close() error
}

// A Store makes transcripts.
type Store interface {
	// Create starts that of a command of the agent's.
	Create(id int) Transcript
	// Reopen goes on with one, after its last whole line. It also returns the last lines, or ok false if it cannot go on.
	Reopen(id int) (t Transcript, tail string, ok bool)
	// CreateUser starts that of a line of the user's, or returns nil.
	CreateUser(hook string, number int) Transcript
	// KeepFar writes down a report of what a far hook has no file for.
	KeepFar(report shell.Report, now time.Time)
}

// Options connect a Recorder to its session. All but Store may be empty.
type Options struct {
	Store Store
	// Nonce signs the hook's reports in the stream.
	Nonce string
	// Hook is a pane's, for a far hook's reports in its bytes.
	Hook shell.Hook
	// Reply gets the answer to a terminal query, and OSC the payload of any such sequence that is no report.
	Reply, OSC func([]byte)
	// Drawn gets the bytes of a pane's commands, for viewers.
	Drawn func([]byte)
	// Output gets the bytes that programs print, before they are drawn.
	Output func([]byte)
}

// A Recorder follows one session. It is not safe for concurrent use.
type Recorder struct {
	opts    Options
	screen  *screen.Screen
	state   shell.State
	now     time.Time // of the event that is being taken in
	printed time.Time
	records signals.Records // of the programs that are running

	output *output     // of the submitted command; never nil
	user   *userOutput // set while a command of the user's is being kept

	// Only a pane has these.
	held       heldReports
	outer      []string    // the tokens of commands that started a shell, whose end marks are still to come
	lastRead   *lineHashes // of its text
	readTime   time.Time   // when that was handed over
	partialOSC []byte      // what its bytes so far end in
}

// An output is the transcript of the submitted command, and how it is being made.
type output struct {
	shell.Command
	transcript Transcript // nil before the first text
	capturing  bool       // the screen is writing to it
	complete   bool
	ahead      typeAhead
	visible    int // how many visible characters it has, where that is counted

	// In a pane, at most one of these is the source. Neither is set on a pty.
	stream *stream
	scrape *scrape
	// hook and prompts are the state's when the command was submitted.
	submitted  time.Time
	hook       string
	prompts    uint64
	done       time.Time // when the command was first known to be done
	unreported bool      // the report of its end may have been lost
}

// New returns a Recorder with a blank screen.
func New(cols, rows int, opts Options) *Recorder {
	r := &Recorder{opts: opts, output: &output{complete: true}}
	r.screen = screen.New(cols, rows, screen.Hooks{Reply: r.takeAnswer, OSC: r.takeOSC})
	return r
}

// State returns the sum of the shell's reports.
func (r *Recorder) State() shell.State { return r.state }

// Screen is the Recorder's own, for reading and resizing.
func (r *Recorder) Screen() *screen.Screen { return r.screen }

// PrintedAt returns when bytes last came. It is zero while the command's text can only be read from its pane.
func (r *Recorder) PrintedAt() time.Time {
	if o := r.output; o.scrape != nil && !o.complete {
		return time.Time{}
	}
	return r.printed
}

// Write takes the next bytes of a pty's stream.
func (r *Recorder) Write(p []byte, now time.Time) {
	r.now = now
	r.notePrinted(p)
	if r.mayBeEcho(p) {
		r.noteEcho(p)
	}
	for len(p) > 0 {
		n, ahead := len(p), &r.output.ahead
		if end := bytes.IndexByte(p, '\a'); end >= 0 && r.output.capturing && len(ahead.echoes) > 0 {
			n = end + 1 // it may close the report of the command's end
		}
		ahead.follow(p[:n], now)
		_, _ = r.screen.Write(p[:n]) // a screen takes anything
		p = p[n:]
	}
}

func (r *Recorder) notePrinted(p []byte) {
	if r.printed = r.now; r.opts.Output != nil {
		r.opts.Output(p)
	}
}

// takeAnswer takes the screen's answer to a query. Whoever gives it, a command that does not read it leaves it on the next line.
func (r *Recorder) takeAnswer(answer []byte) {
	if r.output.capturing {
		r.state.QueriedBefore = r.output.prompts + 1
	}
	if r.opts.Reply != nil {
		r.opts.Reply(answer)
	}
}

func (r *Recorder) takeOSC(payload []byte) {
	if report, ok := shell.ParseOSC(string(payload), r.opts.Nonce); ok && r.opts.Nonce != "" {
		r.Apply(report, r.now)
		return
	}
	r.records.Take(string(payload))
	if string(payload) == signals.Probe && r.opts.Reply != nil {
		r.opts.Reply([]byte("\x1b]" + signals.Probe + "\x1b\\")) // some programs report only to a terminal that answers
	}
	if r.opts.OSC != nil {
		r.opts.OSC(payload)
	}
}

// ProgramStatus returns what the running programs say of themselves.
func (r *Recorder) ProgramStatus() signals.ProgramStatus { return r.records.Status() }

// dropRecordsAt forgets what programs have said, at a report that shows them to have ended.
func (r *Recorder) dropRecordsAt(report shell.Report) {
	if report.Event == shell.EventPrompt || report.Event == shell.EventReady || report.Event == shell.EventEnd {
		r.records.Reset()
	}
}

// Submit completes the last command's transcript as far as it got, and starts following cmd.
func (r *Recorder) Submit(cmd shell.Command, now time.Time) {
	r.now = now
	r.releaseReports()
	r.held = heldReports{}
	r.cutShort()
	r.judgeEchoes(true)
	r.records.Reset()
	r.state.Submit(cmd)
	r.output = &output{Command: cmd, submitted: now, hook: r.state.Hook, prompts: r.state.Prompts}
}

// Drop says that the submitted command was never typed, so that nobody waits for it.
func (r *Recorder) Drop(cmd shell.Command) {
	if c := &r.state.Command; c.Command == cmd && c.Phase == shell.Sent {
		c.Phase = shell.Dropped
		r.state.Seq++
	}
}

// Apply takes a report at its place in the stream, so that output starts and ends there.
func (r *Recorder) Apply(report shell.Report, now time.Time) {
	r.dropRecordsAt(report)
	switch report.Event {
	case shell.EventUser:
		r.keepUserOutput(cmp.Or(report.Hook, r.state.Hook), report.Line)
		return
	case shell.EventHistory, shell.EventRan:
		r.opts.Store.KeepFar(report, now)
	case shell.EventPrompt, shell.EventReady:
		r.finishUserOutput()
	}
	seq := r.state.Seq
	if r.state.Apply(report, now); r.state.Seq == seq {
		return // another command's mark
	}
	r.screen.ResetRepainted()
	switch phase := r.state.Command.Phase; {
	case phase.Done():
		r.finish(nil)
	case phase == shell.Running && r.output.transcript == nil:
		r.finishUserOutput() // the agent has taken over in a shell that the user started
		r.Resume()
	}
}

// Resume starts keeping what is printed as the command's output, or goes on after Pause.
func (r *Recorder) Resume() {
	if o := r.output; !o.complete {
		r.openTranscript()
		o.capturing = true
		r.screen.StartCapture(o)
	}
}

// Pause leaves what is printed next out of the command's output, such as cmd's prompt between two statements.
func (r *Recorder) Pause() {
	if r.output.capturing {
		r.screen.StopCapture()
		r.output.capturing = false
	}
}

func (r *Recorder) openTranscript() Transcript {
	if r.output.transcript == nil {
		r.output.transcript = r.opts.Store.Create(r.output.ID)
	}
	return r.output.transcript
}

// Write takes the text that leaves the screen.
func (o *output) Write(p []byte) (int, error) {
	if o.stream != nil && o.stream.source == Tap {
		o.visible += countVisible(p)
	}
	return o.transcript.Write(p)
}

// finish ends the transcript. edit, if not nil, may change the text that was still on the screen.
func (r *Recorder) finish(edit func(string) string) {
	o := r.output
	if o.complete {
		return
	}
	if o.capturing {
		var last strings.Builder
		r.screen.DivertCapture(&last)
		r.Pause()
		text := last.String()
		if edit != nil {
			text = edit(text)
		}
		_, _ = io.WriteString(o, text) // a Transcript records its own failures
	}
	if o.complete = true; o.transcript != nil {
		_ = o.transcript.Close() // likewise
		r.awaitPrompt()
	}
}

// Close completes the transcripts, since nothing more will be heard.
func (r *Recorder) Close() {
	r.cutShort()
	r.finishUserOutput()
}

// Live returns how far the transcript has come, and the text after it that may still be redrawn.
func (r *Recorder) Live() (live terminal.Live) {
	o := r.output
	if o.transcript != nil {
		live.Settled = o.transcript.Flush()
	}
	switch {
	case o.complete:
	case o.scrape != nil:
		live.Text = o.scrape.live
	case o.capturing && o.stream != nil:
		return o.stream.bypass.show(live.Settled, r.screen.Live())
	case o.capturing:
		live.Text = r.screen.Live()
	}
	if u := r.user; u != nil {
		live.User = &terminal.UserLive{Hook: u.hook, Number: u.number, Text: r.screen.Live(), Settled: u.transcript.Flush()}
	}
	return live
}

// Grid returns what a screen shows.
func Grid(s *screen.Screen) terminal.Screen {
	cursor := &terminal.Cursor{}
	cursor.Row, cursor.Column = s.Cursor()
	return terminal.Screen{
		Rows: s.Rows(), LastLine: strings.Join(s.Tail(1), ""), Cursor: cursor, Alternate: s.Alternate(),
		Highlighted: s.Highlighted(), Selected: s.Selected(), Repainted: s.Repainted(), AppCursor: s.AppCursor(),
	}
}

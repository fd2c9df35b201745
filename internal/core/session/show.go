package session

import (
	"cmp"
	"context"
	"unicode/utf8"

	"termbridge/internal/core/ledger"
	"termbridge/internal/guard/mask"
	"termbridge/internal/text/excerpt"
	"termbridge/internal/text/transcript"
)

// An Extent says how much of a command's output a result is to hold.
type Extent struct {
	// Tail, if set, is how many of the last lines.
	Tail *int
	// Room, if set, is the most characters. With JSON set they are counted as in a JSON string.
	Room int
	JSON bool

	command string // that printed the output, if it is known
}

// Excerpt returns the part of a program's output, from an offset on, that a result holds.
func (m *Manager) Excerpt(ctx context.Context, t *transcript.Text, from int64, v Extent) excerpt.Excerpt {
	c := m.cutter(v.Room, v.command)
	c.JSON = v.JSON
	if v.Tail != nil {
		return c.Tail(ctx, t, from, *v.Tail)
	}
	return c.Output(ctx, t, from)
}

// Fitter returns Fit for the many texts of one result. It looks for newly known secrets once, which costs a look at every session.
func (m *Manager) Fitter() func(text string, room int) excerpt.Excerpt {
	masker := m.secrets.Masker()
	return func(text string, room int) excerpt.Excerpt {
		e := excerpt.Cutter{Room: room, Masker: masker}.Ends(transcript.Of(text), 0)
		m.secrets.Shown(e.Masked)
		return e
	}
}

// showOutput puts a command's output, from an offset on, into r, and moves the command's bookmark to its end.
// If the command asks something, or may, the text ends with its prompt even if that was returned before.
func (w *waiter) showOutput(ctx context.Context, r *Result, o output, from int64, asks bool) {
	prompt := o.lastLine()
	promptAt := o.Size() - int64(len(prompt))
	if asks {
		from = min(from, promptAt)
	}
	v := w.extent
	if v.command == "" {
		v.command = w.commandText(o)
	}
	v.Room = min(r.room(), cmp.Or(v.Room, ResultLimit))
	brief := v.Tail == nil && w.onlyProgress(*r)
	if brief {
		v.Room = min(v.Room, excerpt.BriefRoom)
	}
	var e excerpt.Excerpt
	switch cutter, plain := w.m.cutter(v.Room, v.command), v.Tail == nil && !v.JSON; {
	case plain && r.Matched:
		e = cutter.Around(ctx, o.Text, from, w.until)
	case plain && r.State == Finished && from == 0 && o.fillsTwoResults(v.Room) && (printsFile(v.command) || o.isDiff()):
		e = cutter.Page(ctx, o.Text, o.Count(), excerpt.Query{})
		r.hintNextPage(e)
	case plain && brief && r.State == Running:
		cutter.EndsRoom = excerpt.ProgressRoom
		e = cutter.Output(ctx, o.Text, from)
	default:
		e = w.m.Excerpt(ctx, o.Text, from, v)
	}
	r.show(e)
	switch {
	case e.MoreProblems:
		r.hint("More errors or warnings are omitted; read_command_output pages and searches all of it.")
	case e.Gaps > 0:
		r.hint("read_command_output pages and searches all of it.")
	}
	if from == 0 || r.Text != "" || w.command.Phase.Done() {
		w.hintLoss(r, o)
	}
	w.command.Returned = ledger.PositionAfter(o.live.Settled, o.live.Text)
	w.remember(func(t *knowledge) {
		t.lines = lastLines{command: w.command.ID, prompt: prompt, promptAt: promptAt}
		if brief && e.Gaps > 0 {
			t.cutCommand = w.command.ID
		}
	})
}

// fillsTwoResults reports whether the output is too long for one result, and short enough for two.
// Of a longer one, such as a log, the ends and the errors are worth more than the start.
func (o output) fillsTwoResults(room int) bool {
	if o.Size() <= int64(room) || o.Size() > int64(2*room*utf8.UTFMax) {
		return false
	}
	length := excerpt.Length(o.Slice(0, o.Size()))
	return room < length && length <= 2*room
}

func (r *Result) hintNextPage(e excerpt.Excerpt) {
	if e.Column > 0 {
		r.hint("For the rest, use read_command_output with offset=%d column=%d.", e.Next, e.Column)
	} else if e.Omitted > 0 {
		r.hint("For the rest, use read_command_output with offset=%d.", e.Next)
	}
}

// onlyProgress reports whether a result's text can be brief: the caller is waiting for a command's
// end and it goes on, or it has succeeded after its earlier output was shortened too.
func (w *waiter) onlyProgress(r Result) bool {
	if r.State == Finished {
		return r.Exit != nil && *r.Exit == 0 && w.agentKnows().cutCommand == w.command.ID
	}
	return r.State == Running && w.until == nil && w.longWait && w.timeUp()
}

// showTail cuts a screen in r to the last lines, if only those were asked for.
func (w *waiter) showTail(ctx context.Context, r *Result) {
	if w.extent.Room > 0 {
		r.wholeScreen = "" // the caller may cut it further
	}
	if n := w.extent.Tail; n != nil {
		masked := excerpt.Cutter{Room: ResultLimit, Masker: mask.Off}
		r.show(masked.Tail(ctx, transcript.Of(r.Text), 0, *n))
	}
}

// Fit masks a text that did not come from a terminal, and cuts it to room characters.
func (m *Manager) Fit(text string, room int) excerpt.Excerpt { return m.Fitter()(text, room) }

// cutter is for the output of a command, whose text may be unknown.
func (m *Manager) cutter(room int, command string) excerpt.Cutter {
	return excerpt.Cutter{Room: room, Masker: m.secrets.Masker().OutputOf(command)}
}

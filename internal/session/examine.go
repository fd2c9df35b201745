package session

import (
	"context"
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"termbridge/internal/shell"
	"termbridge/internal/terminal"
	"termbridge/internal/tty"
)

const (
	// promptDelay is how long a job must sit on the keyboard, printing nothing, to count as waiting.
	// A program that asks the terminal something, or was just answered, reads for a moment too.
	promptDelay = 250 * time.Millisecond
	// redrawDelay is the same for a full-screen program, which may never stop printing.
	redrawDelay = 700 * time.Millisecond
	// silenceLimit is when text with the cursor behind it is passed on as a possible prompt.
	silenceLimit = 2 * time.Second
	// quietReadGap is the time between reads of a job that shows no sign of waiting; each is an Apple Event.
	quietReadGap = time.Second
)

// A sighting is what a waiter has seen of a job over its last looks.
type sighting struct {
	began    time.Time
	lastRead time.Time
	view     view
	still    time.Time // since when the view has not changed
	reason   Reason
	since    time.Time // since when the reason has held
	// notice identifies the prompt that this wait reports, so that the next wait does not.
	notice string
}

// A view is what a job is showing.
type view struct {
	digest     uint32
	lines      int
	behindText bool
	alternate  bool
	repainted  bool
	promptBack bool
}

// examine takes one look at a job that has not ended, and says whether the wait is over.
func (w *waiter) examine(ctx context.Context, st terminal.Status, timeUp bool) (r Result, final bool, err error) {
	t, err := w.s.lookAt(ctx, st)
	if err != nil {
		return r, false, err
	}
	r = Result{State: Running, Program: t.front.Program()}
	if w.rec.ID == 0 {
		if t.free() {
			return w.idle(t), true, nil
		}
		w.sawJob = w.sawJob || t.occupant != settling
	}
	if t.ledger.Last.Token == w.rec.Token {
		w.rec.Interrupted, w.rec.Asked = t.ledger.Last.Interrupted, t.ledger.Last.Asked
	}
	now := time.Now()
	if w.rec.Mode == shell.ModeConfirm && w.rec.Started.IsZero() {
		return w.approval(ctx, t, timeUp)
	}
	if w.dueForRead(t, now) || timeUp {
		if r.Matched, err = w.read(ctx, t); err != nil || r.Matched {
			return r, r.Matched, err
		}
	}
	if w.view.promptBack && !w.rec.Asked && !timeUp && w.lastRead.Sub(w.still) >= promptDelay && w.s.mayAsk(ctx) {
		w.still = time.Now() // the silence so far says nothing of the answer
		return r, false, w.askStatus(ctx, t)
	}
	if reason := w.reasonFor(t); reason != w.reason {
		w.reason, w.since = reason, now
	}
	quiet, question := w.lastRead.Sub(w.still), fmt.Sprint(w.reason, t.pid(), w.view.lines)
	switch held := now.Sub(w.since); {
	case w.reason == ReasonFullscreen && (held >= redrawDelay || quiet >= promptDelay):
		w.notice = fmt.Sprint(w.reason, t.pid())
	case w.reason != "" && (held >= promptDelay && quiet >= promptDelay || timeUp && question == w.noticed()):
		w.notice = question
	case w.reason == "" && blind(t) && w.view.behindText && quiet >= silenceLimit && w.until == nil:
		if w.notice = fmt.Sprint("silence", w.view.lines); w.notice == w.noticed() {
			return r, timeUp, nil
		}
		r.Hint = "It has been silent for 2 s, and its last line may be a prompt. Answer with send_keys, or use wait_for_terminal."
		return r, true, nil
	default:
		w.notice = ""
		return r, timeUp, nil
	}
	r.State, r.Reason = Waiting, w.reason
	if t.occupant == bare && !w.rec.Marked || t.occupant == bare && t.pid() != w.rec.Shell {
		r.Hint = "A shell prompt is showing; run_command works there."
	}
	// A full-screen program is still watched for what until names.
	news := w.notice != w.noticed() && (w.until == nil || w.reason != ReasonFullscreen)
	return r, news || timeUp, nil
}

func (w *waiter) noticed() string {
	if w.rec.ID == 0 {
		return w.s.foreignNotice()
	}
	return w.rec.Noticed
}

func (w *waiter) idle(t seat) Result {
	if !w.sawJob || t.occupant != hooked {
		return Result{State: Idle}
	}
	return Result{State: Finished, Exit: t.Shell.Exit, Took: t.Shell.Took, Hint: "That command was not yours; read_terminal_output shows it."}
}

// approval waits for the user's Enter.
func (w *waiter) approval(ctx context.Context, t seat, timeUp bool) (Result, bool, error) {
	if w.rec.Marked && time.Since(w.rec.Offered) > redrawDelay && time.Since(w.lastRead) > w.s.Poll {
		// Without a hook, an empty prompt is the only sign that the user declined.
		screen, err := w.s.term.Screen(ctx)
		if w.lastRead = time.Now(); err != nil {
			return Result{}, false, err
		}
		if lastRow(screen) == t.ledger.Bare.Prompt {
			// It may also have run already, with its marks not yet read.
			started := func(st terminal.Status) bool { return st.Shell.Command.Phase != shell.Sent }
			st, err := w.s.awaitStatus(ctx, t.Status, echoLimit, started)
			if err != nil || started(st) {
				return Result{}, false, err
			}
			_, err = w.s.update(st, w.s.abandon)
			w.rec.Phase = shell.Dropped
			return Result{}, true, err
		}
	}
	w.notice = string(ReasonApproval)
	news := w.notice != w.rec.Noticed && time.Since(w.began) >= redrawDelay
	return Result{State: Waiting, Reason: ReasonApproval}, news || timeUp, nil
}

// blind reports whether the system cannot tell us that this job wants input.
func blind(t seat) bool {
	return t.front.Input == tty.Unknown || t.occupant == relay || t.occupant == multiplexer
}

func raw(t seat) bool { return t.front.Modes != nil && !t.front.Modes.Canonical }

func (w *waiter) dueForRead(t seat, now time.Time) bool {
	gap := quietReadGap
	switch modes := t.front.Modes; {
	case w.until != nil, w.reason != "" && w.notice == "", w.view.promptBack:
		gap = w.s.Poll
	case t.front.Input == tty.Working && !raw(t):
		return false
	case w.reason == "" && w.reasonFor(t) != "", modes != nil && w.s.Poll < lookGap:
		gap = w.s.Poll
	case w.lastRead.IsZero():
		return now.Sub(w.began) >= promptDelay
	}
	return now.Sub(w.lastRead) >= gap
}

// read refreshes the view, and reports whether until matches.
func (w *waiter) read(ctx context.Context, t seat) (matched bool, err error) {
	var v view
	marked := w.rec.Marked && t.pid() == w.rec.Shell && (t.occupant == bare || t.occupant == relay && w.rec.Interrupted)
	if w.rec.ID == 0 || raw(t) || t.front.Modes == nil || marked {
		screen, err := w.s.term.Screen(ctx)
		if err != nil {
			return false, err
		}
		text := strings.Join(screen.Rows, "\n")
		v = view{
			digest: crc32.ChecksumIEEE([]byte(text)), behindText: behindText(screen),
			lines:     int(crc32.ChecksumIEEE([]byte(strings.TrimSuffix(text, lastRow(screen))))),
			alternate: screen.Alternate, repainted: screen.Repainted, promptBack: marked && t.promptIsBack(screen),
		}
		matched = w.until != nil && (w.rec.ID == 0 || v.alternate) && w.until.MatchString(text)
	}
	if w.rec.ID != 0 && !v.alternate {
		o, err := w.s.output(ctx, w.rec, t.Status)
		if err != nil {
			return false, err
		}
		defer o.Close()
		line := o.lastLine()
		v.digest ^= crc32.ChecksumIEEE(fmt.Append(nil, o.Size(), o.live.Text))
		v.lines, v.behindText = int(o.Size())-len(line), strings.TrimSpace(line) != ""
		if w.until != nil {
			matched, w.searched = o.search(w.until, max(w.searched, w.rec.Seen.resume(o.Text)))
		}
	}
	if w.lastRead = time.Now(); v != w.view || w.still.IsZero() {
		w.view, w.still = v, w.lastRead
	}
	return matched, nil
}

// reasonFor says what the job seems to be waiting for at this moment.
func (w *waiter) reasonFor(t seat) Reason {
	input, modes := t.front.Input, t.front.Modes
	switch {
	case w.rec.ID != 0 && w.rec.Started.IsZero(), w.view.promptBack:
		return ""
	case w.view.alternate && (raw(t) || input != tty.Working), w.view.repainted && raw(t) && (t.occupant == program || t.occupant == settling):
		return ReasonFullscreen
	case modes != nil && modes.Password() && input != tty.Working:
		return ReasonPassword
	case t.occupant == bare && !w.rec.Marked:
		return ReasonInput
	case blind(t), t.occupant == hooked && t.Shell.AtPrompt:
		return ""
	case input == tty.Reading:
		return ReasonInput
	case input == tty.Polling && (w.view.behindText || raw(t) && w.until == nil):
		// A dev server listens for shortcuts too, but leaves the tty as it was and asks nothing.
		return ReasonInput
	}
	return ""
}

// mayAsk reports whether a call that only waits may type a line of plumbing.
func (s *session) mayAsk(ctx context.Context) bool {
	return !s.m.opts.ReadOnly && s.mayType(ctx) == nil
}

func (s *session) foreignNotice() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.noticed
}

package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/keyboard"
	"termbridge/internal/text/keys"
)

// keyLimit keeps a call's pauses well inside its time.
const keyLimit = 500

// Control sends one control character. It needs no turn, so it gets past calls that are waiting.
func (m *Manager) Control(ctx context.Context, name, letter string) (Result, error) {
	key, err := keys.Control(letter)
	if err != nil {
		return Result{}, err
	}
	input := keyboard.Input{Tool: "send_control_character", Keys: []string{key}, Names: "ctrl+" + strings.ToLower(letter)}
	in := toType
	if m.confined() {
		in = toFollow
		if !input.OnlyInterrupts() {
			return Result{}, errors.New("this server can only interrupt its own commands; use the letter C")
		}
	}
	return m.do(ctx, name, in, Wait{}, func(ctx context.Context, c *call) (r Result, err error) {
		if c.turn, err = c.keyboard.Reach(ctx, c.deadline); err != nil {
			return r, err
		}
		if last := c.turn.Seen.Ledger.Last; m.confined() && (!last.Open() || !m.allows(last)) {
			return r, errors.New("no command of this server's is running, so nothing was sent")
		}
		if err := c.press(ctx, input); err != nil {
			return r, err
		}
		if c.turn.Held != nil {
			c.describeHeld(&r)
		}
		const leaving = "\x03\x04\x1a\x1c" // Ctrl-C, D, Z and \ are sent to get back to the shell
		if strings.Contains(leaving, key) {
			c.remember(func(t *knowledge) { t.inProgram, t.inFarProgram = false, false })
		}
		return r, nil
	})
}

// SendKeys types text and named keys, and returns what came of them once the screen has settled.
// With a Timeout or an Until, it also waits while the program is at work.
func (m *Manager) SendKeys(ctx context.Context, name, text string, names []string, wait Wait) (Result, error) {
	if text == "" && len(names) == 0 {
		return Result{}, errors.New("give text, keys or both")
	}
	encoded, err := keys.Encode(names, false)
	if n := max(len(names), len(encoded)); n > keyLimit {
		return Result{}, fmt.Errorf("%d keys are past the limit of %d; put plain characters in text", n, keyLimit)
	}
	if err := errors.Join(err, checkText(text), checkText(strings.ReplaceAll(strings.Join(encoded, ""), "\x00", ""))); err != nil {
		return Result{}, err
	}
	var s step
	r, err := m.do(ctx, name, toType, wait, func(ctx context.Context, c *call) (r Result, err error) {
		began := time.Now()
		if c.turn, err = c.keyboard.Reach(ctx, c.deadline); err != nil {
			return r, err
		}
		c.extendDeadline(began)
		if slices.Equal(encoded, []string{"\r"}) && c.isFarCommand(ctx, text) {
			return c.runTyped(ctx, text, wait)
		}
		if other, _ := keys.Encode(names, true); !slices.Equal(other, encoded) && c.wantsAppCursor(ctx) {
			encoded = other
		}
		s = step{
			Input:  keyboard.Input{Tool: "send_keys", Text: text, Keys: encoded, Names: strings.Join(names, " ")},
			before: c.turn.Seen, knowledge: c.agentKnows(), until: matcher(wait.Until), waits: wait.Timeout != nil || wait.Until != nil,
		}
		if startsWithText := len(names) > 0 && len(names[0]) > 1 && names[0] == encoded[0]; text == "" && startsWithText {
			s.Text, s.Keys, s.Names = names[0], encoded[1:], strings.Join(names[1:], " ")
		}
		old := c.takeKnownScreen()
		if r, err = c.pressAndShow(ctx, &s); err != nil {
			return r, err
		}
		if shownMeanwhile := c.agentKnows().screen != ""; shownMeanwhile {
			old = ""
		}
		if leftOnScreen := r.State == Finished && s.screen.Repainted; leftOnScreen { // as dialog's box is
			r.showChanges(old)
		}
		if r.State == Finished {
			c.remember(func(t *knowledge) { t.endedByKeys = r.CommandID })
		}
		if r.Changed == "" {
			c.showAnswer(ctx, &r, &s)
			r.showChanges(old)
		}
		return r, nil
	})
	s.dropUnchanged(&r)
	return r, err
}

// dropUnchanged leaves out of a step's status line what the agent knew of the program before it.
func (s *step) dropUnchanged(r *Result) {
	goesOn := r.State == Waiting || r.State == Running
	if !goesOn || !s.knowledge.inProgram {
		return
	}
	sameFarCommand := r.Host != "" && r.CommandID != 0 && r.CommandID == s.knowledge.command
	if r.Cwd == s.knowledge.cwd || sameFarCommand {
		r.Cwd = ""
	}
	if r.Program == s.before.Front.Program() {
		r.Program = ""
	}
	if r.CommandID == s.knowledge.command && r.Reason != ReasonApproval {
		r.CommandID = 0
	}
}

// wantsAppCursor says which of an arrow's two codes to send. Where the terminal does not
// tell, programs that use the alternate screen nearly always ask for the second.
func (c *call) wantsAppCursor(ctx context.Context) bool {
	screen, err := c.turn.ScreenBefore(ctx)
	return err == nil && (screen.AppCursor || screen.Cursor == nil && screen.Alternate && !c.turn.Seen.AtPrompt())
}

// missedEnd reports whether the program that the agent means to type into has ended unknown to it. The shell would run the answer.
func (c *call) missedEnd() bool {
	o, known := c.turn.Seen, c.agentKnows()
	return !o.Ledger.Last.Open() && (o.Free() && known.inProgram || o.Occupant == decide.Remote && known.inFarProgram)
}

// press types keys, with the turn.
func (c *call) press(ctx context.Context, input keyboard.Input) error {
	if c.missedEnd() && !input.OnlyInterrupts() {
		return &keyboard.Refusal{Cause: keyboard.JobEnded}
	}
	err := c.turn.Press(ctx, input)
	if c.turn.Typed {
		c.remember(func(t *knowledge) { t.LastQuestion, t.question = "", "" }) // the next question may look like the last
	}
	if err == nil && input.OnlyInterrupts() {
		c.followInterrupt(ctx)
	}
	return err
}

// pressAndShow returns the screen once it has settled, with the end of the command if the keys ended it.
func (c *call) pressAndShow(ctx context.Context, s *step) (Result, error) {
	if err := c.noteBefore(ctx, s); err != nil {
		return Result{}, err
	}
	before := c.turn.Seen.Ledger.Last
	err := c.press(ctx, s.Input)
	refusal, refused := errors.AsType[*keyboard.Refusal](err)
	cutShort := refused && refusal.Cause == keyboard.JobEnded && c.turn.Typed
	if err != nil && !cutShort {
		return Result{}, err
	}
	if c.turn.Held != nil { // nothing happens before the user's Enter
		s.waits, s.until = false, nil
	}
	if s.after, err = c.awaitReply(ctx, s); err != nil {
		return Result{}, err
	}
	r := c.present(s.after.Inspection)
	if r.Matched = s.after.matched; r.State == Running && s.waits {
		r.hint("%s", c.m.advice(decide.Verdict{Guess: s.after.guess, Matched: r.Matched}))
	}
	last := s.after.Seen.Ledger.Last
	switch {
	case last.State() == Finished && (last.ID > before.ID || before.Open()):
		r.State, r.Exit, r.CommandID = Finished, last.Exit, last.ID
		r.Took, r.untimed, r.Program = last.Took, last.Untimed, ""
	case c.turn.Held != nil:
		c.describeHeld(&r)
	}
	if cutShort {
		r.hint("The program ended before the last of your input, which was not typed.")
	}
	c.hintWatching(&r, s.after.Seen.Status)
	return r, nil
}

// reportEnded refuses keys that were meant for a program which has ended, and gives that end.
func (c *call) reportEnded(ctx context.Context) (Result, error) {
	st, command, err := c.current(ctx)
	if err != nil {
		return Result{}, err
	}
	r := Result{State: Idle, Cwd: st.Shell.Cwd}
	if command.ID != 0 && !command.EndReturned {
		w := waiter{call: c, command: command, seen: c.turn.Seen}
		if r, err = w.report(ctx, st, decide.Verdict{}); err != nil {
			return r, err
		}
	}
	c.remember(func(t *knowledge) { t.inProgram, t.inFarProgram = false, false })
	r.NotTyped = true
	side := "local"
	if c.turn.Seen.Occupant == decide.Remote {
		side = "far"
	}
	r.hint("Nothing was typed: the program that this was for has ended, and the %s shell would have run it.", side)
	return r, nil
}

package pane

import (
	"cmp"
	"context"
	"os"
	"syscall"
	"time"

	"termbridge/internal/shell"
)

// zsh can take a command without a key: we write to a FIFO, its hook sends the terminal a
// status query, and the answer starts the hook's widget. That saves an Apple Event.

const (
	// wakeTimeout covers the 1 to 2 s that iTerm2 3.7 takes to answer a query in a tab that is not selected.
	wakeTimeout = 2500 * time.Millisecond
	// After an answer that took slowWake, the key is quicker, and is used for keyPeriod.
	slowWake, keyPeriod = 900 * time.Millisecond, 5 * time.Minute
	// declineGap is how often we look whether the hook has asked for the key instead, which it does in a file of its own.
	declineGap = 20 * time.Millisecond
)

// What is known of waking a pane's shell, which depends on how the terminal answers a query.
const (
	wakeWorks = "works"
	wakeFails = "fails"
)

// openWake opens the FIFO of a shell that can be woken without a key, or returns nil. After keys
// of the agent's own it cannot, since only the load key ends what those have begun.
func (p *pane) openWake(state shell.State) *os.File {
	if !state.AtPrompt || p.keyedHook.Load() == state.Hook || p.folder.hook().MaySearch() {
		return nil
	}
	// Opening fails at once unless the hook has the FIFO open.
	file, err := os.OpenFile(p.folder.hook().WakeFile(state), os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	return file
}

// wakeState returns wakeWorks or wakeFails for the shell as it is now, or "" if that has yet to be tried.
func (p *pane) wakeState(state shell.State) string {
	file := p.openWake(state)
	if file == nil || file.Close() != nil {
		return wakeFails
	}
	return p.folder.record().wakeState()
}

func (r record) wakeState() string {
	if time.Since(r.WokeSlowly) < keyPeriod {
		return wakeFails
	}
	return r.Wake
}

// wake has the shell take its command without the load key, and reports whether the key must be left out. It must for as
// long as the terminal may yet answer the shell's query, since whichever came second would land in the command's input.
func (p *pane) wake(ctx context.Context, state shell.State, cmd shell.Command) (keyless bool, _ error) {
	file := p.openWake(state)
	if file == nil {
		return false, nil
	}
	defer func() { _ = file.Close() }() // a FIFO keeps nothing to flush
	known := p.folder.record().wakeState()
	if known == wakeFails {
		return false, nil
	}
	p.noteAgentKeys() // the terminal's answer is input too
	if _, err := file.Write([]byte{'\n'}); err != nil {
		return false, nil //nolint:nilerr // the shell was not woken, and the key will do
	}
	ctx = context.WithoutCancel(ctx)                                        // the command may run from here on
	learn := func(change func(*record)) { _ = p.folder.amend(ctx, change) } // or the next command finds it out again
	began := time.Now()
	switch phase, declined := p.awaitWake(ctx, cmd, wakeTimeout); {
	case declined:
		return false, nil
	case phase == shell.Refused: // which comes before the query, and so proves nothing
	case phase != shell.Sent && time.Since(began) >= slowWake:
		learn(func(r *record) { r.Wake, r.WokeSlowly = wakeWorks, time.Now() })
	case phase != shell.Sent && known == "":
		learn(func(r *record) { r.Wake = wakeWorks })
	case phase != shell.Sent, !p.stillAtPrompt(ctx, state.Prompts):
	case p.paused(ctx):
		if err := p.folder.hook().Withdraw(); err != nil {
			return true, err
		}
		if phase, _ := p.awaitWake(ctx, cmd, resumeTime); phase == shell.Sent { // else the pause ended just now
			learn(func(r *record) { r.PausedAt = state.Prompts })
			return true, errPaused
		}
	case known == "": // it has drawn what came after the query, and has not answered
		learn(func(r *record) { r.Wake = wakeFails })
		return false, nil
	}
	return true, nil
}

// stillAtPrompt reports whether the shell is at the prompt with this number.
func (p *pane) stillAtPrompt(ctx context.Context, prompt uint64) bool {
	st, _, err := p.holderStatus(ctx, 0, 0)
	return err == nil && st.Shell.AtPrompt && st.Shell.Prompts == prompt
}

// awaitWake returns how far the command has come, once the shell has answered or a timeout has passed.
func (p *pane) awaitWake(ctx context.Context, cmd shell.Command, timeout time.Duration) (phase shell.Phase, declined bool) {
	var seen uint64
	for began := time.Now(); time.Since(began) < timeout; {
		st, _, err := p.holderStatus(ctx, seen, declineGap)
		if c := st.Shell.Command; err != nil || c.Command == cmd && c.Phase != shell.Sent {
			return cmp.Or(c.Phase, shell.Sent), false
		}
		seen = st.Shell.Seq
		if p.folder.hook().WakeDeclined(cmd.Token) {
			return shell.Sent, true
		}
	}
	return shell.Sent, false
}

package pane

import (
	"cmp"
	"context"
	"os"
	"syscall"
	"time"

	"termbridge/internal/shell"
)

const (
	// firstWakeTimeout is how long a pane's first wake may take before the key is sent after all.
	firstWakeTimeout = 300 * time.Millisecond
	// wakeTimeout is how long a later one is watched, in case the shell asks for the key.
	wakeTimeout = 2 * time.Second
	// declineGap is how often that wish is looked for, since the hook leaves it in a file of its own.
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
	return p.folder.record().Wake
}

// wake has the shell take its command without the load key, and reports whether the key can be spared.
func (p *pane) wake(ctx context.Context, state shell.State, cmd shell.Command) bool {
	file := p.openWake(state)
	if file == nil {
		return false
	}
	defer func() { _ = file.Close() }() // a FIFO keeps nothing to flush
	known := p.folder.record().Wake
	if known == wakeFails {
		return false
	}
	p.noteAgentKeys() // the terminal's answer is input too
	if _, err := file.Write([]byte{'\n'}); err != nil {
		return false
	}
	ctx = context.WithoutCancel(ctx) // the command may run from here on
	if known == wakeWorks {
		_, declined := p.awaitWake(ctx, cmd, wakeTimeout)
		return !declined
	}
	// A refusal comes before the query, and so proves nothing.
	phase, declined := p.awaitWake(ctx, cmd, firstWakeTimeout)
	if !declined && phase != shell.Refused {
		verdict := wakeWorks
		if phase == shell.Sent {
			verdict = wakeFails
		}
		_ = p.folder.amend(ctx, func(r *record) { r.Wake = verdict }) // the next command finds out again
	}
	return phase != shell.Sent
}

// awaitWake returns how far the command has come, once the shell has answered or a timeout has passed.
func (p *pane) awaitWake(ctx context.Context, cmd shell.Command, timeout time.Duration) (phase shell.Phase, declined bool) {
	var seen uint64
	for began := time.Now(); time.Since(began) < timeout; {
		st, _, err := p.now(ctx, seen, declineGap)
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

package pane

import (
	"context"

	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// A Situation is what can be known without asking the terminal, which may spare a Guard a request.
type Situation struct {
	Front tty.Front
	// AtPrompt is set when the hooked shell itself is in front, and at its prompt.
	AtPrompt bool
	// JustFocused is set when this call has already spent requests on finding the focus.
	JustFocused bool
	// Keyless is set when a command may reach the shell without a key. No other request
	// would then show that the pane has been closed while its shell lives on.
	Keyless bool
	// KeyFollows is set when the call will only give a command to the hook, by a key. Nothing
	// happens before that, so a Guard may leave its check to Type.
	KeyFollows bool
}

func (p *pane) Typeable(ctx context.Context, onlyCommand bool) error {
	if p.ended(ctx) {
		return terminal.ErrClosed
	}
	if err := p.checkPause(ctx); err != nil {
		return err
	}
	guard, ok := p.handle.(Guard)
	if !ok {
		return nil
	}
	return p.noteClosed(guard.Typeable(ctx, func() Situation {
		st, _, _ := p.holderStatus(ctx, 0, 0) // without it, the Guard asks the terminal
		now := Situation{Front: tty.Inspect(p.tty, p.pid), JustFocused: p.justFocused.Swap(false)}
		now.AtPrompt = p.atPrompt(st.Shell, now.Front)
		now.Keyless = now.AtPrompt && p.wakeState(st.Shell) != wakeFails
		now.KeyFollows = onlyCommand && now.AtPrompt && st.Shell.Keys && !now.Keyless
		return now
	}))
}

// atPrompt reports whether the hooked shell itself is in front, and at its prompt.
func (p *pane) atPrompt(state shell.State, front tty.Front) bool {
	return state.AtPrompt && len(front.Job) > 0 && p.folder.hook().Reporter(state, front.Job[0])
}

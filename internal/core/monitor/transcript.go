package monitor

import (
	"context"
	"math"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/text/transcript"
)

// Transcript opens what a command of the agent's has printed so far, and says which part may still
// be redrawn. Once the command is done, none of it can. The caller closes the text.
func (m *Monitor) Transcript(ctx context.Context, command ledger.Record, st terminal.Status) (text *transcript.Text, live terminal.Live, err error) {
	info := m.Info()
	current := st.Shell.Command.Token == command.Token && !st.Closed
	printing := current && !st.Shell.Command.Phase.Done()
	if current { // even after its end is reported, a pane may have more of it
		if live, err = m.Output(ctx); err != nil {
			return nil, live, err
		}
	}
	if !printing || live.Text == "" { // it may have ended just now, with the rest in its transcript
		live = terminal.Live{Settled: math.MaxInt64}
	}
	if command.Length != nil {
		live = cutAt(live, *command.Length)
	}
	text, err = transcript.OpenLive(info.Dir, command.ID, live.Settled, live.Text)
	if err != nil || live.Text != "" && !command.Disconnected {
		return text, live, err
	}
	const reach = 1024
	tail := text.Slice(max(text.Size()-reach, 0), text.Size())
	foreign := shell.HookEcho(tail)
	if command.Disconnected {
		foreign = decide.PromptAfterDisconnect(tail)
	}
	if foreign > 0 {
		live = cutAt(live, text.Size()-int64(foreign))
		text.Close()
		if text, err = transcript.OpenLive(info.Dir, command.ID, live.Settled, live.Text); err != nil {
			return nil, live, err
		}
	}
	live.Settled = text.Size()
	return text, live, nil
}

// cutAt ends a command's text after length bytes.
func cutAt(live terminal.Live, length int64) terminal.Live {
	kept := min(max(length-live.Settled, 0), int64(len(live.Text)))
	return terminal.Live{Settled: min(live.Settled, length), Text: live.Text[:kept]}
}

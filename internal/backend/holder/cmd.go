package holder

import (
	"bytes"
	"cmp"
	"time"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// A cmdRun is the holder's part in a command for cmd, whose statements it types one prompt at a
// time. That cannot be left to a server, which may be gone by then.
type cmdRun struct {
	rest [][]byte // the keys of the statements still to come
	// typed is set from typing one of those until it begins, and ended from a statement's end until its prompt.
	typed, ended bool
	exit         *int   // of the last statement
	folder       string // of the prompt that is about to be marked
}

// splitStatements returns the keys to type now, and what follows them.
func splitStatements(keys []byte) ([]byte, cmdRun) {
	statements := bytes.Split(keys, []byte(shell.StatementBreak))
	return statements[0], cmdRun{rest: statements[1:]}
}

// noteKeys stands in for what cmd does not report: that a line was entered, or interrupted. It needs s.mu.
func (s *session) noteKeys(keys []byte) {
	state := s.recorder.State()
	if state.Kind != shell.Cmd {
		return
	}
	if bytes.IndexByte(keys, 3) >= 0 {
		s.cmd.rest = nil
	}
	if state.AtPrompt && bytes.IndexByte(keys, '\r') >= 0 {
		s.record(func(r *recorder.Recorder, now time.Time) { r.Apply(shell.Report{Event: shell.EventStart}, now) })
	}
}

func (s *session) takeCmdMark(payload []byte) {
	if mark, ok := s.info.Hook.ParseCmdMark(string(payload)); ok {
		s.followCmd(mark)
	}
}

// followCmd takes one of cmd's marks. A command ends at the prompt after its last end mark, which gives the folder.
func (s *session) followCmd(mark shell.Report) {
	run, command := &s.cmd, s.recorder.State().Command
	apply := func(report shell.Report) { s.recorder.Apply(report, time.Now()) }
	running := command.Phase == shell.Running
	if mark.Event == shell.EventPrompt {
		mark.Cwd, run.folder = run.folder, ""
		if mark.Cwd == "" {
			mark.Cwd = cmp.Or(tty.CmdFolder(s.info.Shell), s.recorder.State().Cwd) // its path was too long for a mark
		}
	}
	switch {
	case mark.Event == shell.EventFolder:
		run.folder = mark.Cwd
	case mark.Event == shell.EventBegin && running && run.typed:
		run.typed = false
		s.recorder.Resume()
	case mark.Event == shell.EventBegin:
		apply(shell.Report{Event: shell.EventBegin, Token: command.Token})
	case mark.Event == shell.EventEnd:
		run.folder = "" // that was the statement's output
		if running {
			run.ended, run.exit = true, mark.Exit
			s.recorder.Pause()
		}
	case running && run.ended && len(run.rest) > 0 && s.keyboard.press(run.rest[0]) == nil:
		*run = cmdRun{rest: run.rest[1:], typed: true}
	case running && (run.ended || run.typed):
		if run.typed || len(run.rest) > 0 { // cmd would not take a statement
			run.exit = new(1)
		}
		apply(shell.Report{Event: shell.EventEnd, Token: command.Token, Exit: run.exit})
		*run = cmdRun{}
		fallthrough
	default:
		apply(mark)
	}
}

package decide

import (
	"strings"
	"testing"
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

var (
	editing   = &tty.Modes{Signals: true, Output: true}
	plain     = &tty.Modes{Canonical: true, Echo: true, Signals: true, Output: true, CRToNL: true}
	noEcho    = &tty.Modes{Canonical: true, Signals: true, Output: true, CRToNL: true}
	singleKey = &tty.Modes{Signals: true, Output: true, CRToNL: true}
	relaying  = &tty.Modes{}

	epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
)

func front(pid int, command string, modes *tty.Modes, input tty.Input) tty.Front {
	return tty.Front{Job: []tty.Process{{PID: pid, Args: strings.Fields(command)}}, Modes: modes, Input: input}
}

func TestClassify(t *testing.T) {
	hook := func(kind shell.Kind, atPrompt bool) terminal.Status {
		return terminal.Status{Shell: shell.State{Seq: 1, Hook: "7.1", Kind: kind, Keys: kind != shell.Cmd, AtPrompt: atPrompt}}
	}
	prompt, running := hook(shell.Bash, true), hook(shell.Bash, false)
	ours := ledger.Ledger{Last: ledger.Record{Progress: shell.Progress{Command: shell.Command{ID: 1}, Phase: shell.Running}}}
	newborn := terminal.Info{Born: epoch.Add(-startLimit / 2)}
	for name, c := range map[string]struct {
		Observation
		want Occupant
	}{
		"a hooked prompt":          {Observation{Status: prompt, Front: front(7, "bash", editing, tty.Polling)}, Hooked},
		"before its line editor":   {Observation{Status: prompt, Front: front(7, "bash", plain, tty.Working)}, Settling},
		"fzf under Ctrl-R":         {Observation{Status: prompt, Front: front(8, "fzf", &tty.Modes{Output: true}, "")}, Program},
		"a theme's program":        {Observation{Status: prompt, Front: front(8, "git status", plain, tty.Working)}, Settling},
		"an unresponsive hook":     {Observation{Status: prompt, Front: front(7, "bash", editing, ""), Ledger: ledger.Ledger{UnresponsiveHook: "7.1"}}, Unhooked},
		"a program":                {Observation{Status: running, Front: front(8, "vim", editing, tty.Polling)}, Program},
		"a script":                 {Observation{Status: running, Front: front(8, "bash script", editing, tty.Reading)}, Program},
		"a builtin":                {Observation{Status: running, Front: front(7, "bash", plain, tty.Reading), Process: Process{Reporter: true}}, Program},
		"a hook that was removed":  {Observation{Status: running, Front: front(7, "bash", editing, ""), Process: Process{Reporter: true}}, Hooked},
		"our own read -e":          {Observation{Status: running, Front: front(7, "bash", editing, ""), Process: Process{Reporter: true}, Ledger: ours}, Program},
		"PowerShell at work":       {Observation{Status: hook(shell.PowerShell, false), Front: front(7, "pwsh", editing, ""), Process: Process{Reporter: true}}, Program},
		"a shell after exec":       {Observation{Status: running, Front: front(7, "zsh", editing, "")}, Unhooked},
		"dash":                     {Observation{Front: front(8, "dash", plain, ""), Process: Process{ReadsTTY: true}}, Unhooked},
		"dash reading a pipe":      {Observation{Front: front(8, "dash", plain, "")}, Settling},
		"our shell, still loading": {Observation{Front: front(8, "zsh", editing, ""), Process: Process{Launched: true}}, Settling},
		"a startup file's program": {Observation{Front: front(8, "nvm", plain, ""), Terminal: newborn}, Settling},
		"the same, a minute on":    {Observation{Front: front(8, "nvm", plain, ""), Terminal: terminal.Info{Born: epoch.Add(-startLimit)}}, Program},
		"ssh":                      {Observation{Status: running, Front: front(8, "ssh box", relaying, "")}, Remote},
		"tmux":                     {Observation{Status: running, Front: front(8, "tmux", relaying, "")}, Multiplexer},
		"Windows at a prompt":      {Observation{Status: hook(shell.PowerShell, true)}, Hooked},
		"Windows in a command":     {Observation{Status: hook(shell.PowerShell, false), Terminal: terminal.Info{OwnsPTY: true}}, Program},
		"cmd":                      {Observation{Status: hook(shell.Cmd, true)}, Unhooked},
		"a batch file's echo":      {Observation{Status: hook(shell.Cmd, true), Front: tty.Front{Child: "ping"}, Screen: screenOf("Reply|")}, Settling},
		"a pane without a tty":     {Observation{}, Remote},
	} {
		c.At = epoch
		if got, _ := Classify(c.Observation); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

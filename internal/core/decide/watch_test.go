package decide

import (
	"fmt"
	"testing"
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/signals"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

const ms = time.Millisecond

// A scene is a job that does not change, unless it prints all the time.
type scene struct {
	front    tty.Front
	occupant Occupant
	display  Display
	printing bool
	command  ledger.Record
	until    bool
	alone    bool // nobody is watching
	poll     time.Duration
	reported signals.ProgramStatus
	reporter bool          // the hooked shell leads the job
	rawAt    time.Duration // when the tty starts to take single keys
}

const sceneDeadline = 10 * time.Second

// play steps a Watch on a virtual clock until it has something to do other than look.
func (s scene) play(noticed string) (v Verdict, took time.Duration, reads int) {
	o := Observation{Front: s.front, Occupant: s.occupant, Status: terminal.Status{Unwatched: s.alone, ProgramStatus: s.reported}, Terminal: terminal.Info{Poll: max(s.poll, 5*ms)}}
	command := s.command
	if command.ID, command.Phase = 1, shell.Running; command.Mode != shell.ModeConfirm {
		command.Started = epoch
	}
	o.Ledger.Last, o.Process.Reporter = command, s.reporter
	w := Watch{Began: epoch, Deadline: epoch.Add(sceneDeadline), Until: s.until, LastQuestion: noticed}
	for took = FirstLook(command); ; took = min(took+v.After, sceneDeadline) {
		if s.rawAt > 0 && took >= s.rawAt {
			o.Front.Modes = singleKey
		}
		if w, v = w.Step(o, command, nil, epoch.Add(took)); v.Action == Read {
			display := s.display
			if reads++; s.printing {
				display.Digest = uint32(reads)
			}
			w, v = w.Step(o, command, &display, epoch.Add(took))
		}
		if v.Action != LookAgain {
			return v, took, reads
		}
	}
}

func (v Verdict) String() string {
	action := map[Action]string{AskStatus: "ask ", Declined: "declined "}[v.Action]
	return fmt.Sprint(action, v.State, map[bool]string{true: "?"}[v.Guess], map[bool]string{true: " matched"}[v.Matched], map[bool]string{true: " "}[v.Need != ""], v.Need)
}

func TestWatch(t *testing.T) {
	job := func(modes *tty.Modes, input tty.Input) tty.Front { return front(8, "job", modes, input) }
	question, alternate := Display{CursorAfterText: true}, Display{Alternate: true}
	marked := ledger.Record{Progress: shell.Progress{Command: shell.Command{Marked: true}}, Shell: 8}
	blocked, working := signals.ProgramStatus{State: "blocked"}, signals.ProgramStatus{State: "working"}
	offered, markedOffer := ledger.Record{Mode: shell.ModeConfirm}, marked
	markedOffer.Mode = shell.ModeConfirm
	for name, c := range map[string]struct {
		scene
		want  string
		after time.Duration // and no more than two looks later
	}{
		"work, however silent":        {scene{front: job(plain, tty.Working), display: question}, "running", sceneDeadline},
		"a question":                  {scene{front: job(plain, tty.Reading), display: question}, "waiting input", PromptDelay},
		"a reader that still prints":  {scene{front: job(plain, tty.Reading), printing: true}, "running", sceneDeadline},
		"a server that polls":         {scene{front: job(plain, tty.Polling)}, "running", sceneDeadline},
		"a question from node":        {scene{front: job(plain, tty.Polling), display: question}, "waiting input", PromptDelay},
		"a menu":                      {scene{front: job(singleKey, tty.Polling)}, "waiting input", PromptDelay},
		"a menu, with until":          {scene{front: job(singleKey, tty.Polling), until: true}, "waiting input", silenceLimit},
		"a question, with until":      {scene{front: job(plain, tty.Reading), display: question, until: true}, "waiting input", PromptDelay},
		"a password":                  {scene{front: job(noEcho, tty.Reading)}, "waiting password", PromptDelay},
		"a password on a Mac":         {scene{front: job(noEcho, tty.Unknown), display: question}, "waiting password", PromptDelay},
		"echo off, and no prompt":     {scene{front: job(noEcho, tty.Unknown)}, "running", sceneDeadline},
		"echo off, at work":           {scene{front: job(noEcho, tty.Working), display: question}, "running", sceneDeadline},
		"a question on a Mac":         {scene{front: job(plain, tty.Unknown), display: question}, "running?", silenceLimit},
		"the same, with until":        {scene{front: job(plain, tty.Unknown), display: question, until: true}, "running?", untilSilenceLimit},
		"a menu on a Mac, with until": {scene{front: job(singleKey, tty.Unknown), until: true}, "running?", silenceLimit},
		"a REPL on a Mac":             {scene{front: job(editing, tty.Unknown), display: Display{CursorAfterText: true, Line: ">>> "}, poll: LookGap}, "waiting input", PromptDelay},
		"one with no line editor":     {scene{front: job(plain, tty.Unknown), display: Display{CursorAfterText: true, Line: "db> "}}, "running?", replSilenceLimit},
		"a wizard on a Mac":           {scene{front: job(singleKey, tty.Unknown), display: Display{Menu: true}}, "waiting input", PromptDelay},
		"a menu after a long silence": {scene{front: job(plain, tty.Unknown), rawAt: 4 * time.Second}, "running?", 4*time.Second + silenceLimit},
		"a shell reading one key":     {scene{front: front(8, "bash", singleKey, tty.Unknown), reporter: true}, "running?", silenceLimit},
		"PowerShell at work on a Mac": {scene{front: front(8, "pwsh", editing, tty.Unknown), reporter: true}, "running", sceneDeadline},
		"and asking":                  {scene{front: front(8, "pwsh", editing, tty.Unknown), reporter: true, display: question}, "running?", silenceLimit},
		"a whole line on a Mac":       {scene{front: job(plain, tty.Unknown)}, "running", sceneDeadline},
		"a whole line behind ssh":     {scene{front: job(relaying, tty.Polling), occupant: Remote}, "running", sceneDeadline},
		"an editor":                   {scene{front: job(editing, tty.Unknown), display: alternate}, "waiting fullscreen", PromptDelay},
		"top":                         {scene{front: job(editing, tty.Unknown), display: Display{Repainted: true}, printing: true}, "waiting fullscreen", redrawDelay},
		"top, with until":             {scene{front: job(editing, tty.Unknown), display: alternate, printing: true, until: true}, "waiting fullscreen", sceneDeadline},
		"an editor, with until":       {scene{front: job(editing, tty.Unknown), display: alternate, until: true}, "waiting fullscreen", untilSilenceLimit},
		"it reports a question":       {scene{front: job(relaying, tty.Polling), occupant: Remote, printing: true, reported: blocked}, "waiting input", PromptDelay},
		"a TUI reports one":           {scene{front: job(editing, tty.Unknown), display: alternate, printing: true, reported: blocked}, "waiting fullscreen", PromptDelay},
		"a TUI reports work":          {scene{front: job(editing, tty.Unknown), display: alternate, reported: working}, "running", sceneDeadline},
		"its child wants a password":  {scene{front: job(noEcho, tty.Unknown), display: question, reported: working}, "waiting password", PromptDelay},
		"a match":                     {scene{front: job(plain, tty.Working), display: Display{Matched: true}, until: true}, "running matched", firstLook},
		"a shell in a marked command": {scene{front: front(9, "zsh", editing, tty.Unknown), occupant: Unhooked, command: marked}, "waiting input", PromptDelay},
		"a lost end mark":             {scene{front: job(plain, tty.Reading), occupant: Unhooked, command: marked, display: Display{PromptBack: true}}, "ask running", PromptDelay},
		"approval":                    {scene{front: job(editing, tty.Polling), command: offered}, "waiting approval", sceneDeadline},
		"approval by nobody":          {scene{front: job(editing, tty.Polling), command: offered, alone: true}, "waiting approval", redrawDelay},
		"a marked offer is cleared":   {scene{front: job(plain, tty.Reading), command: markedOffer, display: Display{EmptyPrompt: true}}, "declined waiting approval", EchoLimit},
	} {
		v, took, _ := c.play("")
		if v.String() != c.want || took < c.after || took > c.after+2*LookGap {
			t.Errorf("%s: %s after %v, want %s after %v", name, v, took, c.want, c.after)
		}
		if v.Action == Done && v.Question != "" {
			if again, took, _ := c.play(v.Question); took != sceneDeadline || again.Activity != v.Activity {
				t.Errorf("%s, once reported: %s after %v", name, again, took)
			}
		}
	}
}

func TestWatchSparesReads(t *testing.T) {
	for input, most := range map[tty.Input]int{tty.Working: 1, tty.Unknown: int(sceneDeadline/quietReadGap) + 1} {
		if _, _, reads := (scene{front: front(8, "job", plain, input), poll: 200 * ms}).play(""); reads > most {
			t.Errorf("a job that is %q was read %d times", input, reads)
		}
	}
}

func TestSettle(t *testing.T) {
	for name, c := range map[string]struct {
		input    tty.Input
		starting bool
		gap      time.Duration
		want     Settled
		after    time.Duration
	}{
		"a slow theme":             {tty.Working, false, 25 * ms, Overdue, SettleLimit},
		"slow looks count as one":  {tty.Working, false, time.Second, Overdue, SettleLimit / LookGap * time.Second},
		"a slow start-up":          {tty.Working, true, 25 * ms, Overdue, sceneDeadline - 25*ms},
		"a question in a start-up": {tty.Reading, true, 25 * ms, MayAsk, questionDelay},
		"the same on a Mac":        {tty.Unknown, true, 25 * ms, MayAsk, SettleLimit},
	} {
		o := Observation{Front: tty.Front{Input: c.input}, At: epoch}
		if c.starting {
			o.Terminal.Born = epoch
		}
		settle, got := Settle{Deadline: epoch.Add(sceneDeadline)}.Step(o)
		for got == KeepWaiting {
			o.At = o.At.Add(c.gap)
			settle, got = settle.Step(o)
		}
		if took := o.At.Sub(epoch); got != c.want || took < c.after || took > c.after+c.gap {
			t.Errorf("%s: %d after %v", name, got, took)
		}
	}
}

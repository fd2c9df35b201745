package decide

import (
	"testing"
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// afterAnswer returns a job on a Mac that has taken text at a prompt, under some modes, and now has others.
func afterAnswer(prompt string, then, now *tty.Modes) Observation {
	o := Observation{Front: front(8, "job", then, tty.Unknown)}
	if then == relaying {
		o.Occupant = Remote
	}
	if p, ok := o.AsPrompt(prompt); ok {
		o.Ledger.Answered = o.Ledger.Answered.With(o.Job(), p)
	}
	o.Front.Modes = now
	return o
}

func TestLikeness(t *testing.T) {
	for _, c := range []struct {
		answered  string
		then, now *tty.Modes
		line      string
		want      promptCertainty
	}{
		{"", editing, editing, ">>> ", newPrompt},
		{"", editing, editing, "(gdb) ", newPrompt},
		{"", editing, editing, "shop=# ", newPrompt},
		{"", editing, editing, "    -> ", newPrompt},
		{"", editing, editing, "In [1]: ", newPrompt},
		{"", editing, editing, "Name: ", newPrompt},
		{"", editing, editing, "Loading... ", noPrompt},
		{"", editing, editing, "[=====> ", noPrompt},
		{"", editing, editing, "45% ", noPrompt},
		{"", plain, plain, "db> ", maybePrompt},
		{"", plain, plain, "Name: ", noPrompt},
		{"", relaying, relaying, ">>> ", newPrompt},
		{"", relaying, relaying, "sqlite> ", newPrompt},
		{"", relaying, relaying, "shop=# ", newPrompt},
		{"", relaying, relaying, "irb(main):001:0> ", newPrompt},
		{"", plain, plain, "Continue? [Y/n] ", maybePrompt},
		{"", relaying, relaying, "Go on (yes/no/[fingerprint])? ", maybePrompt},
		{"", relaying, relaying, "> ", noPrompt},
		{"", relaying, relaying, "root@web:~# ", noPrompt},
		{"", relaying, relaying, "copying a -> ", noPrompt},
		{"", relaying, relaying, "Loading... ", noPrompt},

		{">>> ", editing, editing, ">>> ", knownPrompt},
		{">>> ", editing, editing, "... ", newPrompt},
		{">>> ", editing, editing, "Really quit? (y/n) ", newPrompt},
		{">>> ", editing, editing, ">>> slow()", noPrompt},
		{">>> ", editing, editing, "Result: ", noPrompt},
		{">>> ", editing, plain, ">>> ", noPrompt},
		{"In [9]: ", editing, editing, "In [10]: ", knownPrompt},
		{"Name: ", editing, editing, "Age: ", newPrompt},
		{"db> ", plain, plain, "db> ", knownPrompt},
		{"db> ", plain, plain, "copying a -> ", noPrompt},
		{"Working... ", plain, plain, "Working... ", noPrompt},
		{">>> ", relaying, relaying, ">>> ", knownPrompt},
		{"db> ", relaying, relaying, "   ...> ", newPrompt},
	} {
		o := afterAnswer(c.answered, c.then, c.now)
		if got := o.promptCertainty(c.line); got != c.want {
			t.Errorf("%q after %q: got %d, want %d", c.line, c.answered, got, c.want)
		}
		if o.Shell.Prompts++; o.promptCertainty(c.line) == knownPrompt {
			t.Errorf("%q is known in the next job", c.line)
		}
	}
}

func TestAFarREPLEndsWithItsCommand(t *testing.T) {
	o := Observation{Front: front(8, "ssh", relaying, tty.Unknown), Occupant: Remote}
	o.Ledger.Last = ledger.Record{Shell: o.PID()}
	o.Ledger.Last.ID, o.Ledger.Last.Remote = 1, true
	p, _ := o.AsPrompt(">>> ")
	if o.Ledger.Answered = o.Ledger.Answered.With(o.Job(), p); !o.inREPL() {
		t.Fatal("its prompt is not known")
	}
	if o.Ledger.Last.ID++; o.inREPL() {
		t.Error("the next command is taken for a statement")
	}
}

func TestMenusOnARawTTY(t *testing.T) {
	for name, c := range map[string]struct {
		rows     []string
		cursor   int
		selected string
		want     ledger.State
	}{
		"fzf":                     {[]string{">", "  2/2", "> one", "  two"}, 0, "one", ledger.Waiting},
		"node":                    {[]string{"Welcome", ">"}, 1, "", ledger.Waiting},
		"curl -v":                 {[]string{"> Accept: */*", ">"}, 2, "", ledger.Running},
		"a question":              {[]string{"? Name (shop)"}, 0, "", ledger.Waiting},
		"one that was answered":   {[]string{"? Name shop"}, 1, "", ledger.Running},
		"Clack":                   {[]string{"◆  Name:", "│  shop", "└"}, 3, "", ledger.Waiting},
		"apt's progress, in sudo": {[]string{"Unpacking", "", "Progress: [ 10%]"}, 1, "Progress: [ 10%]", ledger.Running},
	} {
		screen := terminal.Screen{Rows: c.rows, Cursor: &terminal.Cursor{Row: c.cursor, Column: 2}, Selected: c.selected}
		if got := ActivityOf(afterAnswer("", relaying, relaying), screen).State; got != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestReply(t *testing.T) {
	const never = time.Minute
	line := func(text string) terminal.Screen { return terminal.Screen{Rows: []string{text}, LastLine: text} }
	repl, atWork := afterAnswer(">>> ", editing, editing), afterAnswer(">>> ", editing, plain)
	unknown, editor := afterAnswer("", plain, plain), terminal.Screen{Rows: []string{"~"}, Alternate: true}
	awaiting := afterAnswer("> ", editing, editing)
	awaiting.Front.Input = tty.Polling
	for name, c := range map[string]struct {
		Reply
		o      Observation
		screen terminal.Screen
		state  ledger.State
		needs  time.Duration
	}{
		"a prompt is back":            {Reply{Entered: true, Changed: true}, repl, line(">>> "), ledger.Waiting, replyGap},
		"or has not gone":             {Reply{Entered: true}, repl, line(">>> "), ledger.Waiting, stillTime},
		"nor behind ssh":              {Reply{Entered: true}, afterAnswer(">>> ", relaying, relaying), line(">>> "), ledger.Waiting, thinkTime},
		"a slow statement":            {Reply{Entered: true}, atWork, line(">>> f()"), ledger.Running, thinkTime},
		"that is waited for":          {Reply{Entered: true, Waits: true}, atWork, line("working... "), ledger.Running, never},
		"and looks like a question":   {Reply{Entered: true, Waits: true}, atWork, line("Total: "), ledger.Running, statementSilenceLimit},
		"one that listens for keys":   {Reply{Entered: true, Waits: true}, awaiting, terminal.Screen{Cursor: &terminal.Cursor{}}, ledger.Running, never},
		"an unknown question":         {Reply{}, unknown, line("Name: "), ledger.Running, 2 * stillTime},
		"the same, waited for":        {Reply{Waits: true}, unknown, line("Name: "), ledger.Running, silenceLimit},
		"an editor":                   {Reply{Waits: true, WasFullscreen: true}, repl, editor, ledger.Waiting, stillTime},
		"one that has redrawn":        {Reply{Changed: true}, repl, editor, ledger.Waiting, redrawnTime},
		"an editor, with until":       {Reply{Waits: true, Until: true, WasFullscreen: true}, repl, editor, ledger.Waiting, never},
		"one that the keys have made": {Reply{Waits: true, Until: true}, repl, editor, ledger.Waiting, untilSilenceLimit},
	} {
		a := ActivityOf(c.o, c.screen)
		whole := func(still time.Duration) bool {
			c.Still, c.Waited = still, still
			whole, _ := c.Whole(c.o, c.screen, a)
			return whole
		}
		if a.State != c.state || whole(c.needs-ms) || whole(c.needs) != (c.needs != never) {
			t.Errorf("%s: %v", name, a)
		}
	}
	if whole, _ := (Reply{Waited: redrawLimit}).Whole(repl, editor, ActivityOf(repl, editor)); !whole {
		t.Error("a screen that never settles is waited for")
	}
	for still, want := range map[time.Duration]time.Duration{0: replyGap, redrawnTime - 5*ms: 5 * ms, redrawnTime: replyGap} {
		if gap := (Reply{Changed: true, Still: still, Waited: still}).Gap(repl, editor, ActivityOf(repl, editor)); gap != want {
			t.Errorf("after %v of stillness the next look is in %v, not %v", still, gap, want)
		}
	}
}

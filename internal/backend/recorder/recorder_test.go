package recorder

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"termbridge/internal/shell"
	"termbridge/internal/text/transcript"
)

// A memory is a Store with one Transcript.
type memory struct {
	text           []byte
	lost, bypassed bool
}

func (m *memory) Write(p []byte) (int, error)       { m.text = append(m.text, p...); return len(p), nil }
func (m *memory) Flush() int64                      { return int64(len(m.text)) }
func (m *memory) Replace(text string)               { m.text = []byte(text) }
func (m *memory) MarkLost()                         { m.lost = true }
func (m *memory) MarkBypassed()                     { m.bypassed = true }
func (m *memory) Close() error                      { return nil }
func (m *memory) Create(int) Transcript             { return m }
func (m *memory) CreateUser(string, int) Transcript { return nil }
func (m *memory) KeepFar(shell.Report, time.Time)   {}

func (m *memory) Remove(spans []transcript.Span) { m.text = transcript.Without(m.text, spans) }

func (m *memory) Reopen(int) (Transcript, string, bool) {
	m.Replace(withoutOpenLine(string(m.text)))
	return m, string(m.text), true
}

// A bench is a pane's Recorder on a virtual clock, with command a3f1 submitted.
type bench struct {
	*Recorder
	kept *memory
	at   time.Time
}

const startMark, endMark = "▸ a3f1\n", "\n✓ 0 · 0.1s · a3f1\n"

func newBench(source Source, marked bool) *bench {
	b := &bench{kept: &memory{}, at: time.Unix(1000, 0)}
	b.Recorder = New(80, 10, Options{Store: b.kept})
	b.report("ready;7.1;zsh;1;/")
	b.Submit(shell.Command{ID: 1, Token: "a3f1", Marked: marked}, b.at)
	b.Expect(source, true)
	return b
}

// tapped has a command running, through the tap.
func tapped() *bench {
	b := newBench(Tap, false)
	b.report("load;a3f1")
	b.Take("a3f1", false, b.at)
	b.report("start")
	return b
}

func (b *bench) report(lines ...string) {
	for _, line := range lines {
		report, _ := shell.ParseReport(line)
		b.Report(report, b.at)
		b.Tick(b.at)
	}
}

func (b *bench) after(d time.Duration) {
	b.at = b.at.Add(d)
	b.Tick(b.at)
}

func (b *bench) feed(source Source, text string) {
	b.Feed(source, []byte(strings.ReplaceAll(text, "\n", "\r\n")), b.at)
	b.Tick(b.at)
}

// shows hands over a pane's text, if the Recorder wants it.
func (b *bench) shows(text string) Request {
	if b.Wanted() == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	lines = append(lines, make([]string, max(10-len(lines), 0))...)
	return b.Read(Reading{Text: Text{Lines: lines, Cols: 80, Rows: 10}, Began: b.at, Alternate: new(false)}, b.at)
}

func (b *bench) text() string {
	live := b.Live()
	if b.Complete() {
		return string(b.kept.text)
	}
	return string(b.kept.text[:live.Settled]) + live.Text
}

func numbers(first, last int) string {
	var text strings.Builder
	for i := first; i <= last; i++ {
		fmt.Fprintln(&text, i)
	}
	return text.String()
}

func TestOutputIsFoundBetweenMarksHoweverTheStreamIsSplit(t *testing.T) {
	const start, end = "\x1b[0;2m▸ a3f1\x1b[0m\n", "\n\x1b[0;2m✓ 0 · 0.1s · a3f1\x1b[0m\n$ later\n"
	for stream, want := range map[string]string{
		"$ make\n" + start + numbers(1, 30) + end:                                      numbers(1, 30),
		"$ make\n" + start + "open" + end:                                              "open",
		"$ printf '[%s]\\n' a3f1\n[a3f1]\n[c001 exit 1 in /]\n\n[a3f1 exit 0 in /]\n$": "[c001 exit 1 in /]\n",
		"$ exit\n[a3f1]\nbye\n\n[0b0b exit 7 in /]\n$ ":                                "bye\n",
	} {
		for seed := range uint64(20) {
			b, random := newBench(Pipe, false), rand.New(rand.NewPCG(seed, 0))
			b.output.stream.marks.outer = []string{"0b0b"}
			for p := []byte(strings.ReplaceAll(stream, "\n", "\r\n")); len(p) > 0; {
				n := 1 + random.IntN(len(p))
				b.Feed(Pipe, slices.Clone(p[:n]), b.at)
				p = p[n:]
			}
			if got := b.text(); got != want || !b.Complete() {
				t.Fatalf("seed %d: %q gave %q, complete %v", seed, stream, got, b.Complete())
			}
		}
	}
}

func TestOnlyWhatMayBecomeTheEndMarkIsHeldBack(t *testing.T) {
	for output, held := range map[string]bool{
		"42\n>>> ":                   false,
		"\x1b[?1049h\n\x1b[Hredrawn": false,
		"42\n[a3":                    true,
		"42\n\xe2\x9c":               true,
		"42\x1b\\":                   true,
		"\x1b[?1049h\n\x1b[0;2m✓ 0":  true,
	} {
		b := newBench(Pipe, false)
		b.report("load;a3f1", "start")
		b.feed(Pipe, startMark+output)
		if line := b.output.stream.marks.line; len(line) > 0 != held {
			t.Errorf("of %q, %q is held back", output, line)
		}
	}
}

func TestTextHasOneSource(t *testing.T) {
	const ended = "prompt;7.1;zsh;1;0;20;/"
	for name, c := range map[string]struct {
		before, after, pane, want string // a write goes round the tap between the first two
		how                       Ending
		bypassed, lost            bool
	}{
		"the pane has more":          {before: "a\n", after: "c\n", pane: startMark + "a\nb\nc\n" + endMark, want: "a\nb\nc\n"},
		"the pane has nothing more":  {before: "a\tb\n", pane: startMark + "a       b\n" + endMark, want: "a\tb\n"},
		"the start has gone":         {before: "a\n", after: numbers(1, 50), pane: numbers(30, 50) + endMark, want: "a\n" + numbers(1, 50), bypassed: true},
		"a flood went round":         {before: "a\n", pane: numbers(30, 50) + endMark, want: numbers(30, 50), lost: true},
		"the start was drawn over":   {before: "a\n", pane: numbers(30, 50) + endMark, how: Ending{MovedUp: true}, want: "a\n", bypassed: true},
		"the user typed ahead":       {before: "a\n", pane: startMark + "a\ngit st" + endMark, how: Ending{TypedAhead: true}, want: "a\n", bypassed: true},
		"only the shell's ^C":        {before: numbers(1, 50), pane: numbers(30, 50) + "^C\n" + endMark, want: numbers(1, 50)},
		"the alternate screen shows": {before: "a\n", after: "\x1b[?1049hx\x1b[?1049l", pane: startMark + "a\nx\n" + endMark, want: "a\n", bypassed: true},
	} {
		b := tapped()
		b.feed(Tap, c.before)
		b.Suspect(false, true, b.at)
		b.feed(Tap, c.after)
		b.Release(c.how, b.at)
		b.report(ended)
		if b.shows(c.pane); b.text() != c.want || b.kept.bypassed != c.bypassed || b.kept.lost != c.lost || !b.Complete() {
			t.Errorf("%s: %q, bypassed %v, lost %v, complete %v", name, b.text(), b.kept.bypassed, b.kept.lost, b.Complete())
		}
	}
}

func TestQuestionOnDevTTYShowsWhileItIsOpen(t *testing.T) {
	for _, c := range []struct{ tapped, pane string }{{"a\n", startMark + "a\n"}, {numbers(1, 50), numbers(30, 50)}} {
		b := tapped()
		b.feed(Tap, c.tapped)
		b.Suspect(true, false, b.at)
		b.after(drawTime)
		if b.shows(c.pane + "Password: "); b.text() != c.tapped+"Password: " || string(b.kept.text) != c.tapped[:len(b.kept.text)] {
			t.Errorf("%q, with %q kept", b.text(), b.kept.text)
		}
	}
}

func TestPaneIsReadIfTheHookGaveUpOnTheTap(t *testing.T) {
	for name, took := range map[string]bool{"before the answer": false, "as it came": true} {
		b := newBench(Tap, false)
		b.report("load;a3f1")
		if took {
			b.Take("a3f1", false, b.at)
		}
		b.report("start", "prompt;7.1;zsh;1;0;20;/")
		if !took && b.Take("a3f1", false, b.at) {
			t.Errorf("%s: the tap was given after all", name)
		}
		b.after(promptTimeout)
		if b.shows(startMark + "out\n" + endMark); b.text() != "out\n" || !b.Complete() {
			t.Errorf("%s: %q", name, b.text())
		}
	}
}

func TestPaneIsReadFromWhereTheStreamStopped(t *testing.T) {
	b := newBench(Pipe, false)
	b.report("load;a3f1", "start")
	b.feed(Pipe, startMark+numbers(1, 60)+"6")
	b.StreamLost(Pipe, b.at)
	b.report("prompt;7.1;zsh;1;0;20;/")
	if b.shows(numbers(40, 70) + endMark); b.text() != numbers(1, 70) || b.kept.lost {
		t.Errorf("%q, lost %v", b.text(), b.kept.lost)
	}
}

func TestMarksComeBeforeThePromptThatOvertookThem(t *testing.T) {
	const marks = "[a3f1]\nout\n\n[a3f1 exit 4 in /]\n$ "
	for name, show := range map[string]func(*bench){
		"in the stream": func(b *bench) { b.feed(Pipe, marks) },
		"in the text":   func(b *bench) { b.StreamLost(Pipe, b.at); b.shows(marks) },
		"drawn late": func(b *bench) {
			b.StreamLost(Pipe, b.at)
			b.after(promptTimeout)
			b.shows("$ printf a3f1")
			b.shows(marks)
		},
	} {
		b := newBench(Pipe, true)
		b.report("start", "prompt;7.1;bash;0;0;;/")
		if b.State().AtPrompt || b.Wanted() != ReadNow {
			t.Errorf("%s: the prompt was not held back", name)
		}
		show(b)
		if s := b.State(); !s.AtPrompt || s.Prompts != 2 || s.Command.Phase != shell.Ended || *s.Command.Exit != 4 || b.text() != "out\n" {
			t.Errorf("%s: %+v, %q", name, s, b.text())
		}
	}
}

func TestEndMarkStandsInForALostReport(t *testing.T) {
	b := newBench(Pipe, false)
	b.report("load;a3f1", "start")
	b.feed(Pipe, startMark+"\n✗ 3 · 0.1s · a3f1\n")
	b.ReportsLost(b.at)
	if c := b.State().Command; c.Phase != shell.Ended || *c.Exit != 3 {
		t.Errorf("%+v", c)
	}
}

func TestOnlyUnreadKeysAreTakenOut(t *testing.T) {
	for _, c := range []struct{ pieces, prompt, want string }{
		{"g|i|t| |s|t|42\n", "$ git st", "42\n"},
		{"so far |gi|.|t st|done\n", "dir\n$ git st\x1b[90matus\x1b[4D", "so far .done\n"},
		{"gx|\b \b|it|42\n", "$ git", "42\n"},
		{"Name: |A|nn|\n|hi\n|ls", "$ ls", "Name: Ann\nhi\n"},
		{"Sure? |y|\n", "~/directory\n$ ", "Sure? y\n"},
		{"clear\n|42\n", "$ clear\n\x1b[H\x1b[2J$ ", "42\n"},
		{"Branch: |main|\n|ok\n", "~/app on main\n$ ", "Branch: main\nok\n"},
		{"^[[A|^[OB|42\n", "$ make", "42\n"},
		{"^L|ab|^[|42\n", "$ ab", "42\n"},
		{"stopping|^C|\n", "$ ", "stopping^C\n"},
		{"^[[A|\n|42\n", "$ make\n$ ", "42\n"},
		{"a\n|\n|b\n|\n|\n|c\n", "dir\n% \ndir\n% \ndir\n% ", "a\n\nb\nc\n"},
		{"a\n|\n|b\n|ls", "% \n% ls", "a\nb\n"},
		{"a\n|\n|b\n", "\n% ", "a\n\nb\n"},
		{"a| |b", "$ ", "a b"},
	} {
		b := newBench(Pipe, false)
		b.report("load;a3f1", "start")
		b.feed(Pipe, startMark)
		for piece := range strings.SplitSeq(c.pieces, "|") {
			b.after(time.Second)
			b.Keyed(b.at)
			b.feed(Pipe, piece)
		}
		b.feed(Pipe, "\x1b\\"+endMark)
		b.report("prompt;7.1;zsh;1;0;20;/")
		if strings.HasPrefix(c.prompt, "$ ") && strings.Contains(c.prompt, "\n") {
			b.report("start")
		}
		b.feed(Pipe, c.prompt)
		if b.after(3 * redrawGap); b.text() != c.want || b.Draining() {
			t.Errorf("%q gave %q", c.pieces, b.text())
		}
	}
}

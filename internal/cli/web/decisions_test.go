package web

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/history"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/guard/mask"
	"termbridge/internal/sys/tty"
	"termbridge/internal/text/screen"
)

// drawn returns what a page gets of a stream to a terminal that is 30 columns wide.
func drawn(stream string, grid bool) []line {
	model := screen.New(30, 5, screen.Hooks{})
	for _, b := range []byte(strings.ReplaceAll(stream, "\n", "\r\n")) {
		_, _ = model.Write([]byte{b})
	}
	f := frame{lines: model.Styled(true, grid), cols: 30, rows: 5, grid: grid}
	return f.draw(f.liveStart(), mask.Masker{}).Lines
}

func textOf(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		for _, s := range l.Spans {
			text.WriteString(s.Text)
		}
		text.WriteString("\n")
	}
	return strings.TrimRight(text.String(), " \n")
}

func TestSecretsAreMaskedHoweverTheyAreDrawn(t *testing.T) {
	const token = "ghp_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"
	const material = "MIIEvQIBADANBgkqhkiG9w0BAQEF\n"
	for name, c := range map[string]struct {
		stream string
		grid   bool
		want   string
	}{
		"wrapped":               {"is " + token + " ok", false, "is [masked] ok"},
		"in two colours":        {"is \x1b[1;31m" + token[:9] + "\x1b[32m" + token[9:] + "\x1b[m ok", false, "is [masked] ok"},
		"under the cursor":      {token + "\x1b[3D", false, "[masked]"},
		"written out of order":  {"DB_PASSWORX=hunter2hunter\r\x1b[10CD", false, "DB_PASSWORD=[masked]"},
		"broken by an editor":   {"\x1b[?1049h\x1b[H" + token[:30] + "\x1b[2;1H" + token[30:], true, "[masked]"},
		"half off the screen":   {token + "\n\n\n\nend", false, "[masked]\n\n\n\nend"},
		"after wide characters": {"日本 DB_PASSWORD=pässwörd1 é", false, "日本 DB_PASSWORD=[masked] é"},
		"above a short line":    {"API_KEY=abc123def456\nnext", false, "API_KEY=[masked]\nnext"},
		"a key that starts above what is sent": {
			"-----BEGIN PRIVATE KEY-----\n" + strings.Repeat(material, 20) + strings.Repeat("\n", liveLines-3) + ".", false, "[masked]\n[masked]" + strings.Repeat("\n", liveLines-2) + ".",
		},
	} {
		if got := textOf(drawn(c.stream, c.grid)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSpans(t *testing.T) {
	for stream, want := range map[string][]span{
		"\x1b[1;31mno\x1b[m way":                 {{Text: "no", Colour: "#f27d84", Classes: "bold"}, {Text: " way"}},
		"\x1b[4:3;38;2;200;200;0;48;5;17mx":      {{Text: "x", Colour: "#c8c800", Background: "#00005f", Classes: "underline"}},
		"\x1b[7mx":                               {{Text: "x", Colour: "#14171c", Background: "#dde2ea"}},
		"\x1b[8mx":                               {{Text: "x", Colour: "#14171c"}},
		"\x1b[30;40m▀":                           {{Text: "▀", Colour: "#2e343e", Background: "#2e343e"}},
		"a👍🏽日b":                                  {{Text: "a"}, {Text: "👍🏽", Classes: "wide"}, {Text: "日", Classes: "wide"}, {Text: "b"}},
		"\x1b[32mA_TOKEN=abc123def456\x1b[34m b": {{Text: "A_TOKEN=", Colour: "#7fd18b"}, {Text: "[masked]"}, {Text: " b", Colour: "#74b2f5"}},
	} {
		if got := drawn("\x1b[?25l"+stream, false)[0].Spans; !slices.Equal(got, want) {
			t.Errorf("%q: got %+v, want %+v", stream, got, want)
		}
	}
	long := textOf(drawLines([]string{strings.Repeat("é", maxLine) + "end"}, 80, mask.Masker{}))
	if !strings.HasPrefix(long, "…é") || !strings.HasSuffix(long, "end") || len(long) > maxLine+len("…") {
		t.Errorf("a long line became %d bytes: %.20q", len(long), long)
	}
}

func TestEveryPairOfColoursIsLegible(t *testing.T) {
	if got := fmt.Sprintf("%.2f", contrast(0x767676, white)); got != "4.54" {
		t.Errorf("grey on white has a contrast of %s", got)
	}
	for foreground := range 256 {
		for background := 0; background < 256; background += 1 + background/16 {
			p := parsePen(fmt.Sprintf("0;%d;38;5;%d;48;5;%d", 2*(foreground%2), foreground, background))
			if ratio := contrast(p.colours("x")); ratio < leastContrast {
				t.Fatalf("%d on %d has a contrast of %.2f", foreground, background, ratio)
			}
		}
	}
}

func TestStatus(t *testing.T) {
	asking := terminal.Screen{Rows: []string{"Sure?"}, LastLine: "Sure? "}
	sight := func(state ledger.State, need decide.Need, input tty.Input) monitor.Inspection {
		seen := decide.Observation{Front: tty.Front{Input: input}}
		return monitor.Inspection{Activity: decide.Activity{State: state, Need: need}, Program: "job", Seen: seen, Screen: asking}
	}
	behindSSH := sight(ledger.Running, "", tty.Unknown)
	behindSSH.Seen.Occupant = decide.Remote
	for _, c := range []struct {
		sight              monitor.Inspection
		commands           []command
		first, soon, later string
	}{
		{sight(ledger.Idle, "", tty.Polling), nil, "Idle", "Idle", "Idle"},
		{sight(ledger.Idle, "", tty.Polling), []command{{status: failure(2)}}, "Failed, exit 2", "Failed, exit 2", "Failed, exit 2"},
		{sight(ledger.Idle, "", tty.Polling), []command{{status: failure(2)}, {}}, "Idle", "Idle", "Idle"},
		{sight(ledger.Running, "", tty.Working), []command{{status: failure(2)}}, "Running job", "Running job", "Running job"},
		{sight(ledger.Waiting, decide.Approval, tty.Polling), nil, awaitingApproval, awaitingApproval, awaitingApproval},
		{sight(ledger.Waiting, decide.Input, tty.Reading), nil, "Running job", "Waiting for input", "Waiting for input"},
		{sight(ledger.Waiting, decide.Password, tty.Unknown), nil, "Running job", "Waiting for a password", "Waiting for a password"},
		{sight(ledger.Running, "", tty.Unknown), nil, "Running job", "Running job", "May be waiting for input"},
		{sight(ledger.Running, "", tty.Unknown), []command{{Open: true, Text: "Sure?"}}, "Running job", "Running job", "Running job"},
		{behindSSH, nil, "Running job", "Running job", "Running job"},
	} {
		var j statusJudge
		var got []string
		for _, after := range []time.Duration{0, decide.PromptDelay, 5 * time.Second} {
			got = append(got, j.status(c.sight, c.commands, time.Unix(1, 0).Add(after)).Label)
		}
		if want := []string{c.first, c.soon, c.later}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPaneIsReadOnlyWhileSomethingHappens(t *testing.T) {
	start := time.Unix(1000, 0)
	for name, c := range map[string]struct {
		signsUntil, unsureUntil, changesUntil, took time.Duration
		want                                        string
	}{
		"nothing":                       {want: "0s 1s"},
		"a sign, and then nothing":      {signsUntil: 2 * time.Second, want: "0s 500ms 1s 1.5s 2s 3s"},
		"a quiet job on a coarse clock": {unsureUntil: 8 * time.Second, want: "0s 1s 3s 7s 15s"},
		"output on a coarse clock":      {unsureUntil: 2 * time.Second, changesUntil: time.Second, want: "0s 500ms 1s 2s"},
		"a slow terminal":               {unsureUntil: 4 * time.Second, changesUntil: time.Minute, took: 500 * time.Millisecond, want: "0s 2s 4s"},
	} {
		var p readSchedule
		var reads []string
		for at := time.Duration(0); at < time.Minute; at += lookGap {
			now := start.Add(at)
			if p.due(fingerprint{reports: uint64(min(at, c.signsUntil))}, start.Add(c.unsureUntil), now) {
				reads = append(reads, at.String())
				p.note(now, now.Add(c.took), at < c.changesUntil)
			}
		}
		if got := strings.Join(reads, " "); got != c.want {
			t.Errorf("%s: read at %s, want %s", name, got, c.want)
		}
	}
}

func TestCommandsOutlastTheirSession(t *testing.T) {
	running := status{State: ledger.Running}
	seen := []command{{ID: 1, By: "user", status: failure(1)}, {ID: 2, Open: true, status: running}, {ID: 4, By: "user", Open: true, status: running}}
	left := []command{{ID: 2, status: failure(2)}, {ID: 3, status: failure(3)}}
	want := []command{seen[0], left[0], left[1], {ID: 4, By: "user", status: cutShort}}
	if got := lastCommands(seen, left); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyAQuestionCallsForThePerson(t *testing.T) {
	for line, urgent := range map[string]bool{
		" › Press Enter to trigger a test run.":                 false,
		"Watch Usage: Press w to show more.":                    false,
		"       press h to show help, press q to quit":          false,
		"  ➜  press h + enter to show help":                     false,
		"Press any key to continue":                             true,
		"Press q to quit, or Enter to continue":                 true,
		"Press Enter to open the browser":                       true,
		"Waiting for file changes...":                           false,
		"│ [b] open a browser [x] to exit │\n╰──\nGET / 200 OK": false,
		"Press Ctrl+C to exit.\nBundled 312ms":                  false,
		"Press Ctrl+C to exit.\nPress Enter to log in":          true,
		"Press Ctrl+C to exit.\nPort: ":                         true,
		"Name: ":                                                true,
	} {
		rows := strings.Split(line, "\n")
		for input, need := range map[tty.Input]decide.Need{tty.Polling: decide.Input, tty.Unknown: ""} {
			sight := monitor.Inspection{Activity: decide.Activity{State: ledger.Running, Need: need}, Screen: terminal.Screen{Rows: rows, LastLine: rows[len(rows)-1]}}
			sight.Seen.Occupant, sight.Seen.Front, sight.Seen.Ledger.Last.ID = decide.Program, tty.Front{Input: input, Modes: &tty.Modes{}}, 1
			var j statusJudge
			j.status(sight, nil, time.Unix(1, 0))
			if got := j.status(sight, nil, time.Unix(60, 0)); got.Urgent != urgent {
				t.Errorf("%q with input %v: %+v", line, input, got)
			}
		}
	}
}

func TestCommandsFolder(t *testing.T) {
	dir := t.TempDir()
	inner := filepath.Join(dir, "a b")
	if err := os.Mkdir(inner, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ text, host, want string }{
		{"cd 'a b' && make", "", inner},
		{`(builtin cd "./a b" && make)`, "", inner},
		{`(cd a\ b; make)`, "", inner},
		{"cd 'a b' || exit 1\nmake", "", inner},
		{"pushd 'a b' >/dev/null && make", "", inner},
		{"cd 'a b' || make", "", dir},
		{"cd .. && make", "", filepath.Dir(dir)},
		{"cd absent && make", "", dir},
		{"cd $OLDPWD && make", "", dir},
		{"cd .. && cd - && make", "", dir},
		{"make && cd ..", "", dir},
		{"cd /srv/app && make", "far", "/srv/app"},
		{"cd .. && make", "far", dir},
	} {
		if got := folderOf(history.Command{Text: c.text, Cwd: dir, Host: c.host}); got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestAStopIsToldFromAFailure(t *testing.T) {
	for output, want := range map[string]bool{
		"listening\n^Csignal: interrupt\n":              true,
		"fetching 41%^C\nAborted!\n":                    true,
		"Name: ^C\nAborted!\n":                          true,
		"1 failed\npress h to show help\n":              true,
		"Press ^C to quit\nport in use\n":               false,
		"To quit, press ^C\nport in use (^C quits)\n":   false,
		"Waiting for file changes\nout of memory\n":     false,
		"▸ 0a0a\n^C\n✗ 1 · 2s · 0a0a\n$ ":               true,
		"^C\n✗ 1 · 2s · 0a0a\n$ ":                       true,
		"^C\n▸ 0a0a\nfailed\n✗ 1 · 2s · 0a0a\n$ ^C\n$ ": false,
		"▸ 0a0a\n^C\n✗ 1 · 2s · 0a0a\n$ make\n▸ 0b0b":   false,
	} {
		text := output
		if strings.Contains(output, "✗") {
			text = betweenLastMarks(strings.Split(output, "\n"))
		}
		if got := endedByKey(text); got != want {
			t.Errorf("%q: got %v", output, got)
		}
	}
	for exit, want := range map[int]string{1: "Failed, exit 1", 130: "Stopped", 146: "Suspended", 148: "Suspended"} {
		if got := commandOf(history.Command{State: ledger.Finished, Exit: &exit}).Label; got != want {
			t.Errorf("exit %d: got %q", exit, got)
		}
	}
}

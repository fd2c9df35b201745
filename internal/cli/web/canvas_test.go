package web

import (
	"strings"
	"testing"

	"termbridge/internal/core/terminal"
)

func TestCanvasJoinsAPanesTextAndStream(t *testing.T) {
	const red, green = "\x1b[31m", "\x1b[32m"
	// A step is "run COMMAND", "read TEXT", or bytes of the stream. In want, brackets hold what has a colour, and _ is the cursor.
	for name, c := range map[string]struct {
		steps []string
		want  string
	}{
		"before any read":                {[]string{"run make", red + "no\n"}, "$ make\n[no]\n_"},
		"two commands with no read":      {[]string{"run a", "1", "run b\nc", "2\n"}, "$ a\n1\n$ b\nc\n2\n_"},
		"a line that was approved":       {[]string{"read $ push", "run push", "ok\n"}, "$ push\nok\n_"},
		"a line redrawn past a read":     {[]string{"run a", red + "10%", "read $ a\n10%", "\r90%"}, "$ a\n[90%]_"},
		"a prompt on /dev/tty":           {[]string{"run a", "hi\n", "read $ a\nhi\nPassword: "}, "$ a\nhi\nPassword: _"},
		"output after its answer":        {[]string{"run a", "hi\n", "read $ a\nhi\nPassword: ", green + "in\n"}, "$ a\nhi\nPassword:\n[in]\n_"},
		"an answer that is not streamed": {[]string{"run a", green + "Who?\x1b[m " + red + "hi\n", "read $ a\nWho? me\nhi\n$ "}, "$ a\n[Who?] me\n[hi]\n$ _"},
		"the user's equal line":          {[]string{"run a", red + "x\n", "read $ a\nx\n$ b\nx\n$ "}, "$ a\n[x]\n$ b\nx\n$ _"},
		"the oldest scrolled away":       {[]string{"run a", "x\n" + red + "x\n", "read x\n$ "}, "[x]\n$ _"},
		"a pane that lags":               {[]string{"run a", red + "x\n", "read $ a", "read $ a\nx\n$ "}, "$ a\n[x]\n$ _"},
		"no final newline":               {[]string{"run a", red + "x", "read $ a\nx   $ "}, "$ a\n[x]   $ _"},
		"a tab that the pane keeps":      {[]string{"run a", "a\t" + red + "b\n", "read $ a\na\tb\n$ "}, "$ a\na       [b]\n$ _"},
		"an editor that was killed":      {[]string{"run vi", "\x1b[?1049h~\n~", "read $ vi\nKilled\n$ "}, "$ vi\nKilled\n$ _"},
		"a later command's clear":        {[]string{"run a", red + "x\n", "run b", "\x1b[H\x1b[2J", "read $ a\nx\n$ b\n$ "}, "$ a\n[x]\n$ b\n$ _"},
	} {
		pane := canvas{isPane: true, prompt: "$ "}
		pane.restart(30, 5)
		for _, step := range append([]string{"read $ "}, c.steps...) {
			if command, ok := strings.CutPrefix(step, "run "); ok {
				pane.startCommand(command)
			} else if text, ok := strings.CutPrefix(step, "read "); ok {
				pane.takeText(strings.Split(strings.TrimRight(text, " "), "\n"), terminal.Screen{LastLine: text[strings.LastIndex(text, "\n")+1:]})
			} else {
				pane.write([]byte(strings.ReplaceAll(step, "\n", "\r\n")))
			}
		}
		var got []string
		for _, styled := range pane.lines(true) {
			runs, _ := parseRuns(styled)
			line := ""
			for _, r := range runs {
				switch {
				case r.pen.reverse:
					r.text = "_"
				case r.pen != defaultPen:
					r.text = "[" + r.text + "]"
				}
				line += r.text
			}
			got = append(got, line)
		}
		if strings.Join(got, "\n") != c.want || pane.isGrid() {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

package shell

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestCmdLines(t *testing.T) {
	run := func(text string) string { return "%tb% run & " + text + "& %tb%" }
	for command, want := range map[string][]string{
		"dir  ":                          {run("dir")},
		"a 2>&1 | b && c &":              {run("a 2>&1 | b && c")},
		"a\n\nrem it's \"odd\n:: too\nb": {run("a"), run("b")},
		`echo "a & rem" ^& rem`:          {run(`echo "a & rem" ^& rem`)},
		"echo :(":                        {run("echo :(")},
		"if 1==2 echo :)":                {run("(if 1==2 echo :^))")},
		"for %i in (a) do (\n  b %i\n)":  {run("(for %i in (a) do (\r  b %i\r))")},
		"if ERRORLEVEL 1 a":              {"%tb% test & (if ERRORLEVEL 1 a)& %tb%"},
		"@ECHO  off":                     {run("@ECHO  off") + " & echo on"},
	} {
		if got, err := cmdLines(command); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %q, %v; want %q", command, got, err, want)
		}
	}
	for command, want := range map[string]string{
		"(a": "bracket", `a "b`: "quote", "a ^": "ends in ^", "a ||\nb": "ends in ||", "a\x1a": "control",
		strings.Repeat("x", 8000): "in a file",
	} {
		if _, err := cmdLines(command); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gave %v, want %q", command, err, want)
		}
	}
	if _, err := cmdLines("rem only"); !errors.Is(err, ErrNoCommand) {
		t.Errorf("a comment gave %v", err)
	}
}

func TestCmdMarksNeedTheNonce(t *testing.T) {
	for payload, want := range map[string]bool{"133;T;N;cmd;end;1": true, "133;T;M;cmd;end;1": false, "end;1": false, "133;T;N;cmd;load": false} {
		if _, ok := (Hook{Nonce: "N"}).ParseCmdMark(payload); ok != want {
			t.Errorf("%q: taken is %v", payload, ok)
		}
	}
}

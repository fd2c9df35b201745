package shell

import (
	"reflect"
	"strings"
	"testing"
)

var markCases = map[string]*Mark{
	"▸ a3f1   ":                {Token: "a3f1"},
	"[a3f1]":                   {Token: "a3f1"},
	"✗ 130 · 12.0s · a3f1":     {Token: "a3f1", End: true, Exit: new(130)},
	"[a3f1 exit 2 in /a [b]]":  {Token: "a3f1", End: true, Exit: new(2), Cwd: "/a [b]"},
	`$ printf '[%s]\n' a3f1`:   nil, // the typed line
	"[%s exit %s in %s]":       nil,
	"see ▸ a3f1":               nil,
	"✓ 0 · 1.2s · a3f1b":       nil,
	"✓ 42 tests · 1.2s · a3f1": nil,
}

func TestParseMark(t *testing.T) {
	for line, want := range markCases {
		if got, ok := ParseMark(line); ok != (want != nil) || ok && !reflect.DeepEqual(got, *want) {
			t.Errorf("%q gave %+v, %v", line, got, ok)
		}
	}
}

func FuzzParseMark(f *testing.F) {
	for line := range markCases {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if m, ok := ParseMark(line); ok && (len(m.Token) != 4 || !strings.Contains(line, m.Token)) {
			t.Fatalf("%q gave %+v", line, m)
		}
	})
}

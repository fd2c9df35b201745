package applescript

import (
	"encoding/json"
	"slices"
	"testing"
	"unicode/utf8"
)

func TestListingsOfDifferentShapesAreRefused(t *testing.T) {
	for line, want := range map[string]int{
		`{"windows":[7,8],"ids":[[["a"],null,["b"]],null],"ttys":[[[null],[],["t"]],[]],"names":[[["n"],[],["m"]],[]]}`: 2,
		`{"windows":[7],"ids":[[["a"]],[["b"]]],"ttys":[[["s"]],[["t"]]],"names":[[["n"]],[["m"]]]}`:                    -1,
		`{"windows":[7],"ids":[[["a","b"]]],"ttys":[[["s"],["t"]]],"names":[[["n","m"]]]}`:                              -1,
	} {
		r, err := parseReply([]byte(line), 0)
		panes, ok := r.panes(true)
		if err != nil || ok != (want >= 0) || ok && (len(panes) != want || panes[1].Address != Address{Window: 7, Tab: 2, ID: "b"}) {
			t.Errorf("%s: %v, %v, %v", line, panes, ok, err)
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add(`{"serial":1,"text":"a\ud83d\ude42\ud83d"}`)
	f.Add(`{"serial":1,"windows":[1],"ids":[[["a",null]]],"ttys":[[["t",""]]],"names":[[["n","m"]]]}`)
	f.Add(`{"serial":1,"error":{"number":-1743,"text":"no"}}`)
	f.Add("0:1: execution error: é🙂\x00 (-600)")
	f.Fuzz(func(t *testing.T, line string) {
		if r, err := parseReply([]byte(line), 1); err == nil {
			panes, _ := r.panes(true)
			if r.Serial != 1 || slices.ContainsFunc(panes, func(p Pane) bool { return p.ID == "" }) {
				t.Fatalf("accepted %+v", r)
			}
		}
		if message := exitError(nil, line).Error(); len(message) > 4096 {
			t.Fatalf("an error of %d bytes", len(message))
		}
		var back request
		wire := request{Text: line}.encode()
		if err := json.Unmarshal(wire, &back); err != nil || utf8.ValidString(line) && back.Text != line ||
			slices.ContainsFunc(wire, func(b byte) bool { return b >= utf8.RuneSelf || b == '\n' }) {
			t.Fatalf("%q went out as %s", line, wire)
		}
	})
}

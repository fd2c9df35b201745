package keyboard

import (
	"slices"
	"testing"

	"termbridge/internal/core/decide"
)

func TestStrokes(t *testing.T) {
	const key, paste = decide.KeyGap, decide.PasteGap
	line, vim := Input{Text: "a", Keys: []string{enter}}, Input{Text: "a", Keys: []string{escape, ":", "x"}}
	lines := Input{Text: "a\nb", Keys: []string{enter}}
	for name, c := range map[string]struct{ got, want []stroke }{
		"a line at a prompt":        {strokesAtPrompt(line), []stroke{{"a\r", 0}}},
		"Escape at a prompt":        {strokesAtPrompt(vim), []stroke{{"a\x1b", 0}, {":x", key}}},
		"a plain line":              {strokesInJob(line, together, true), []stroke{{"a\r", 0}}},
		"Enter is no part of paste": {strokesInJob(line, paste, true), []stroke{{"a", 0}, {"\r", paste}}},
		"Escape is no Alt":          {strokesInJob(vim, paste, true), []stroke{{"a", 0}, {"\x1b", key}, {":", key}, {"x", 0}}},
		"a line at a time":          {strokesInJob(lines, together, true), []stroke{{"a\n", 0}, {"b\r", 0}}},
		"text among the keys":       {strokesInJob(Input{Keys: []string{escape, ":wq", enter}}, paste, true), []stroke{{"\x1b", 0}, {":wq", key}, {"\r", paste}}},
		"all at once":               {strokesInJob(lines, paste, false), []stroke{{"a\nb", 0}, {"\r", paste}}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %#v", name, c.got)
		}
	}
}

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
		"a plain line":              {strokesInJob(line, false, true), []stroke{{"a\r", 0}}},
		"Enter is no part of paste": {strokesInJob(line, true, true), []stroke{{"a", 0}, {"\r", paste}}},
		"Escape is no Alt":          {strokesInJob(vim, true, true), []stroke{{"a", 0}, {"\x1b", key}, {":", key}, {"x", 0}}},
		"a line at a time":          {strokesInJob(lines, false, true), []stroke{{"a\n", 0}, {"b\r", 0}}},
		"all at once":               {strokesInJob(lines, true, false), []stroke{{"a\nb", 0}, {"\r", paste}}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %#v", name, c.got)
		}
	}
}

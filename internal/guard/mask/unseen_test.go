package mask

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// The sets in testdata/unseen are made up and model-labelled. Each was written after the code, and then run.
// The bounds are what they measure today, so that it gets no worse.
func TestUnseenSets(t *testing.T) {
	for _, set := range []struct {
		name              string
		leaks, falseMasks int
	}{{"first", 65, 2}, {"second", 39, 3}} {
		r := rand.New(rand.NewPCG(11, 12))
		var secrets, leaks, falseMasks int
		for _, form := range cases(t, "unseen/"+set.name+"-secrets.txt") {
			slot, values := fill(form, r)
			for _, value := range values {
				text := strings.Replace(form, slot, value, 1)
				if secrets++; shows(Masker{}, text, value) {
					leaks++
					t.Logf("leaks: %q", text)
				}
				if len(value) >= pieceLength && looksRandom(value) && shows(knowing("A_SECRET='"+value+"'"), text, value) {
					t.Errorf("leaks though it is known: %q", text)
				}
			}
		}
		harmless := cases(t, "unseen/"+set.name+"-harmless.txt")
		for _, text := range harmless {
			if _, count := (Masker{}).Text(text); count > 0 {
				falseMasks++
				t.Logf("is masked: %q", text)
			}
		}
		t.Logf("%s set: %d of %d secrets leak, and %d of %d harmless lines are masked", set.name, leaks, secrets, falseMasks, len(harmless))
		if leaks > set.leaks || falseMasks > set.falseMasks {
			t.Errorf("the %s set had only %d leaks and %d false masks", set.name, set.leaks, set.falseMasks)
		}
	}
}

// shows reports whether either end of a value is left in text.
func shows(m Masker, text, value string) bool {
	masked, _ := m.Text(text)
	end := min(len(value), 8)
	return strings.Contains(masked, value[:end]) || strings.Contains(masked, value[len(value)-end:])
}

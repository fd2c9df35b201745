package mask

import (
	"strings"
	"sync/atomic"
)

// Shown remembers whether a model has been given a mask. It is one for all its terminals, since what the
// model read in one it may type in another.
type Shown struct{ any atomic.Bool }

// Add notes that a result hid this many secrets.
func (s *Shown) Add(count int) {
	if count > 0 {
		s.any.Store(true)
	}
}

// WritesBack reports whether text holds a mask that may stand for a secret. A nil Shown has seen none.
func (s *Shown) WritesBack(text string) bool {
	return s != nil && s.any.Load() && strings.Contains(text, Placeholder)
}

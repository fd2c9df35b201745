package mask

import (
	"strings"
	"sync"

	"termbridge/internal/text/lazy"
)

// compile puts off the work until a pattern is used, since most runs never meet a secret.
var compile = lazy.MustCompile

// These follow the rules' bits. They fail to compile once there are too many rules.
const (
	nameBit    uint64 = 1 << len(rules) // for nameHints
	relatedBit        = nameBit << 1    // for relatedHints
)

// An index finds every rule's hints in one pass over a line, which spares most lines all of the patterns.
type index struct {
	bucketOf [1 << 15]uint8 // by the trigram that a hint starts with; bucket 0 is empty
	buckets  [255][]hint
}

type hint struct {
	text string
	bit  uint64 // its rule's
}

// A trigram is the low five bits of each of three bytes, so it ignores case.
type trigram uint16

func (t trigram) then(c byte) trigram { return (t<<5 | trigram(c&31)) & (1<<15 - 1) }

var hintIndex = sync.OnceValue(func() *index {
	var x index
	var used uint8
	add := func(hints string, bit uint64) {
		for text := range strings.FieldsSeq(hints) {
			text = strings.ReplaceAll(text, "␣", " ")
			bucket := &x.bucketOf[trigram(0).then(text[0]).then(text[1]).then(text[2])]
			if *bucket == 0 {
				used++
				*bucket = used
			}
			x.buckets[*bucket] = append(x.buckets[*bucket], hint{text, bit})
		}
	}
	for i, r := range rules {
		add(r.hints, 1<<i)
	}
	add(nameHints, nameBit)
	add(relatedHints, relatedBit)
	return &x
})

// hinted returns a bit for each rule that might match.
func hinted(text string) (found uint64) {
	x, last := hintIndex(), trigram(0)
	for i := range len(text) {
		if last = last.then(text[i]); x.bucketOf[last] == 0 || i < 2 {
			continue
		}
		for _, h := range x.buckets[x.bucketOf[last]] {
			if rest := text[i-2:]; len(rest) >= len(h.text) && strings.EqualFold(rest[:len(h.text)], h.text) {
				found |= h.bit
			}
		}
	}
	return found
}

// mayName reports whether text may hold a secret's name.
func mayName(text string) bool { return hinted(text)&nameBit != 0 }

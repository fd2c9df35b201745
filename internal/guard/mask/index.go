package mask

import (
	"math/bits"
	"regexp"
	"strings"
	"sync"
)

// lazy keeps compiling out of start-up, and out of the many runs that never meet a secret.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

type compiledRule struct {
	pattern, unless func() *regexp.Regexp
	accept          func(secret string) bool
}

// nameBit follows the rules' bits, and stands for nameHints. It fails to compile once there are too many rules.
const nameBit uint64 = 1 << len(rules)

// An index finds all the hints in one pass. They are dealt into 64 buckets, one to a bit.
type index struct {
	at      [3][256]uint64 // which buckets have a hint with this byte in this place
	buckets [64][]hint
	rules   [len(rules)]compiledRule
}

type hint struct {
	text string
	bit  uint64 // its rule's
}

var ruleIndex = sync.OnceValue(func() *index {
	var x index
	count := 0
	add := func(hints string, bit uint64) {
		for text := range strings.FieldsSeq(hints) {
			bucket := count % len(x.buckets)
			for place := range x.at {
				x.at[place][text[place]] |= 1 << bucket
				x.at[place][strings.ToUpper(text)[place]] |= 1 << bucket
			}
			x.buckets[bucket] = append(x.buckets[bucket], hint{text, bit})
			count++
		}
	}
	for r, rule := range rules {
		x.rules[r] = compiledRule{pattern: lazy(rule.pattern), accept: rule.accept}
		if rule.unless != "" {
			x.rules[r].unless = lazy(rule.unless)
		}
		add(rule.hints, 1<<r)
	}
	add(nameHints, nameBit)
	return &x
})

// hinted returns a bit for each rule that might match.
func hinted(text string) (found uint64) {
	x := ruleIndex()
	for i := 0; i+2 < len(text); i++ {
		for maybe := x.at[0][text[i]] & x.at[1][text[i+1]] & x.at[2][text[i+2]]; maybe != 0; maybe &= maybe - 1 {
			for _, h := range x.buckets[bits.TrailingZeros64(maybe)] {
				if len(text)-i >= len(h.text) && strings.EqualFold(text[i:i+len(h.text)], h.text) {
					found |= h.bit
				}
			}
		}
	}
	return found
}

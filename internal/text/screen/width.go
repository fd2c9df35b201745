package screen

import "github.com/clipperhouse/displaywidth"

// RuneWidth returns the cells that a code point takes: 0, 1 or 2. Like wcwidth it ignores
// grapheme clusters, because that is how the programs that move the cursor count.
func RuneWidth(c rune) int {
	switch {
	case c == 0xad, c >= 0x1f1e6 && c <= 0x1f1ff: // a soft hyphen; half of a flag
		return 1
	case c >= 0x1160 && c <= 0x11ff, c >= 0xd7b0 && c <= 0xd7ff: // the rest of a decomposed Hangul syllable
		return 0
	}
	return displaywidth.Rune(c)
}

// Width returns the cells that plain text takes.
func Width(text string) (cells int) {
	for _, c := range text {
		cells += RuneWidth(c)
	}
	return cells
}

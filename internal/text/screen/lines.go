package screen

import "bytes"

// maxHeldSpaces keeps Live small during an endless line of spaces.
const maxHeldSpaces = 64 << 10

// hunkStart begins a hunk of a unified diff.
const hunkStart = "@@ -"

// lines joins rows into logical lines, and drops the spaces that end them. In a diff's hunks
// it keeps the printed ones, since the patch would not apply without them.
type lines struct {
	text      []byte
	spaces    int  // held back until it is known that they do not end the line
	printed   int  // how many of those the command printed; the rest are blank cells
	open      bool // some of the current line is out
	skipBlank bool // drop blank rows until there is text
	inHunk    bool
}

// add takes a row: what was printed in it, and the blank cells that follow that.
func (l *lines) add(text []byte, blanks int, wrapped bool) {
	end := len(text)
	for end > 0 && text[end-1] == ' ' {
		end--
	}
	if end > 0 {
		if !l.open && l.spaces == 0 {
			l.followHunk(text)
		}
		l.releaseSpaces()
		l.text = append(l.text, text[:end]...)
		l.open, l.skipBlank = true, false
	}
	if end < len(text) {
		l.spaces += len(text) - end
		l.printed = l.spaces
	}
	if !wrapped {
		l.endLine()
		return
	}
	l.spaces += blanks
	if l.spaces > maxHeldSpaces {
		l.releaseSpaces()
	}
}

// followHunk takes the start of each line that has text.
func (l *lines) followHunk(start []byte) {
	switch start[0] {
	case ' ', '+', '-', '\\':
	default:
		l.inHunk = bytes.HasPrefix(start, []byte(hunkStart))
	}
}

func (l *lines) releaseSpaces() {
	for ; l.spaces > 0; l.spaces-- {
		l.text = append(l.text, ' ')
	}
	l.printed = 0
}

func (l *lines) endLine() {
	if l.inHunk && !l.skipBlank {
		l.spaces = l.printed
		l.releaseSpaces()
	}
	if !l.skipBlank {
		l.text = append(l.text, '\n')
	}
	l.spaces, l.printed, l.open = 0, 0, false
}

// endOpenLine ends the current line if any of it is out, and otherwise forgets it.
func (l *lines) endOpenLine() {
	l.spaces, l.printed = 0, 0
	if l.open {
		l.endLine()
	}
}

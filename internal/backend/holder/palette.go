package holder

import (
	"bytes"

	"termbridge/internal/text/lazy"
)

var colourReply = lazy.MustCompile(`^\x1b\]1[01];rgba?:[[:xdigit:]/]{5,19}(?:\a|\x1b\\)$`).Match

// colourStart is the length of a colour reply up to its value.
const colourStart = len("\x1b]10;")

// A palette is a terminal's foreground and background, as it last reported them. Programs
// choose between a light theme and a dark one by these, and the screen can only guess.
type palette [2]string

// learn takes anything that a terminal sent.
func (p *palette) learn(reply []byte) {
	if colourReply(reply) {
		p[colourIndex(reply)] = colourValue(reply)
	}
}

// correct puts the terminal's own colour into the screen's answer, if it is about one.
func (p *palette) correct(answer []byte) []byte {
	if !colourReply(answer) || p[colourIndex(answer)] == "" {
		return answer
	}
	return bytes.Replace(answer, []byte(colourValue(answer)), []byte(p[colourIndex(answer)]), 1)
}

func colourIndex(reply []byte) byte { return reply[colourStart-2] - '0' }

func colourValue(reply []byte) string {
	return string(bytes.TrimRight(reply[colourStart:], "\a\x1b\\"))
}

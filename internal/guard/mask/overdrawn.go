package mask

import (
	"bytes"
	"slices"
	"strings"
)

// longestOverdrawn is how much of a line is held for the next bytes.
const longestOverdrawn = 4 << 10

var colour = compile("\x1b\\[[0-9;]*[mK]")

// Overdrawn learns the secrets of lines that are drawn over each other, as those of a file with CR line ends are.
// A screen keeps the end of such a value without its name, so only the terminal's bytes show it for what it is.
type Overdrawn struct {
	// Dir is the session's folder.
	Dir  string
	line []byte // the bytes since the last line feed
}

// Read takes a terminal's next bytes, before anyone can see them drawn.
func (o *Overdrawn) Read(output []byte) {
	if bytes.Count(output, []byte{'\r'}) > bytes.Count(output, []byte{'\n'}) || bytes.IndexByte(o.line, '\r') >= 0 {
		if text := string(o.line) + string(output); hinted(text) != 0 {
			save(o.Dir, overdrawnIn(text))
		}
	}
	if end := bytes.LastIndexByte(output, '\n'); end >= 0 {
		o.line, output = o.line[:0], output[end+1:]
	}
	if len(o.line)+len(output) > longestOverdrawn {
		o.line, output = o.line[:0], output[max(len(output)-longestOverdrawn/4, 0):]
	}
	o.line = append(o.line, output...)
}

func overdrawnIn(text string) (found []fingerprint) {
	// After any other escape, as a line editor sends, the cursor may be anywhere.
	for line := range strings.FieldsFuncSeq(colour.ReplaceAllString(text, ""), func(c rune) bool { return c == '\n' || c == '\x1b' }) {
		if strings.Contains(strings.TrimRight(line, "\r"), "\r") {
			found = append(found, drawOver(strings.Split(line, "\r"))...)
		}
	}
	return found
}

// drawOver draws lines in one row. It returns the fingerprints of their secrets, and of what the row shows of each.
func drawOver(lines []string) (found []fingerprint) {
	var shown string
	var left []span // of the secrets in shown
	for _, line := range lines {
		shown = line + shown[min(len(line), len(shown)):]
		left = slices.DeleteFunc(left, func(s span) bool { return s.end <= len(line) })
		for _, s := range left {
			// What is left may be short or a plain word. With the text before it, it is long enough, and in no other text.
			if start := min(max(s.start, len(line)), s.end-pieceLength); start >= 0 && line != "" && !isFound(shown, s) {
				found = append(found, pieces(shown[start:s.end])...)
			}
		}
		for _, s := range findSecrets(line, hinted(line), nil) {
			found, left = append(found, fingerprints([]string{s.in(line)})...), append(left, s)
		}
	}
	return found
}

func isFound(line string, secret span) bool {
	return slices.ContainsFunc(findSecrets(line, hinted(line), nil), func(s span) bool { return s.start <= secret.start && s.end >= secret.end })
}

package screen

// maxFloodLines bounds the look ahead, and so the memory it takes.
const maxFloodLines = 4096

// flooding reports whether plain lines would now just scroll through the screen.
func (s *Screen) flooding() bool {
	g := &s.primary
	return s.grid == g && g.position == position{0, s.rows - 1} && g.row(g.y).unused() &&
		s.pen == 0 && !s.hasRegion() && !s.charsets.drawing()
}

// skipFlood takes the lines at the start of p that would scroll off before p ends,
// and gives them to the history and the capture without drawing them. It returns
// how many bytes that was, having left the screen ready for the rest.
func (s *Screen) skipFlood(p []byte) int {
	s.lineLengths = appendPlainLines(s.lineLengths[:0], p, s.cols)
	staying := s.rows - 1
	if len(s.lineLengths) <= staying {
		return 0
	}
	for range staying {
		s.scrollUp()
	}
	s.grid.y = 0

	used := 0
	for _, n := range s.lineLengths[:len(s.lineLengths)-staying] {
		line := p[used : used+n]
		s.history.addLine(line)
		s.capture.add(line, 0, false)
		if n > 0 {
			s.lastPrinted = rune(line[n-1])
		}
		used += n + len("\r\n")
	}
	return used
}

// appendPlainLines appends the lengths of the lines at the start of p that are
// printable ASCII, fit in a row, and end in CR LF with no space before it.
func appendPlainLines(lengths []int, p []byte, cols int) []int {
	for start := 0; len(lengths) < maxFloodLines; {
		end := start
		for end < len(p) && printableASCII(p[end]) {
			end++
		}
		if end+1 >= len(p) || p[end] != '\r' || p[end+1] != '\n' || end-start > cols || end > 0 && p[end-1] == ' ' {
			break
		}
		lengths = append(lengths, end-start)
		start = end + len("\r\n")
	}
	return lengths
}

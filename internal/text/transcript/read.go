package transcript

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Text is a command's output at one moment. Offsets and line numbers (from 0)
// count the bytes that were dropped from the middle of a flood too.
type Text struct {
	// Lost is set when text is missing and nobody knows how much.
	Lost bool
	// Unwritten is set as well if the reason is that the disk would not take it.
	Unwritten bool
	// Bypassed is set when the command also wrote straight to its terminal, and that text is not known.
	Bypassed bool
	parts    []part
	files    []*os.File
}

type part struct {
	*io.SectionReader
	offset int64
	line   int // -1 when it follows on from the part before
}

func (p part) end() int64 { return p.offset + p.Size() }

// Open reads a finished command's transcript. One that printed nothing is empty.
func Open(dir string, id int) (*Text, error) { return OpenLive(dir, id, math.MaxInt64, "") }

// OpenLive reads the first settled bytes of a transcript, followed by live.
func OpenLive(dir string, id int, settled int64, live string) (*Text, error) {
	t := &Text{}
	path := headPath(dir, id)
	t.Lost, t.Bypassed = marked(path+lostMark), marked(path+bypassedMark)
	t.Unwritten = t.Lost && marked(path+unwrittenMark)
	if err := t.add(path, 0, 0, settled); err != nil {
		return nil, err
	}
	if t.Size() == headLimit {
		if err := t.addSegments(dir, id, settled); err != nil {
			t.Close()
			return nil, err
		}
	}
	t.parts = append(t.parts, stringPart(live, t.Size()))
	return t, nil
}

// Of returns a Text that holds s.
func Of(s string) *Text { return &Text{parts: []part{stringPart(s, 0)}} }

// OfFile returns a Text that reads any file.
func OfFile(path string) (*Text, error) {
	t := &Text{}
	return t, t.add(path, 0, 0, math.MaxInt64)
}

func stringPart(s string, offset int64) part {
	return part{io.NewSectionReader(strings.NewReader(s), 0, int64(len(s))), offset, -1}
}

func (t *Text) add(path string, offset int64, line int, settled int64) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	t.files = append(t.files, f)
	size, err := f.Seek(0, io.SeekEnd)
	if size = min(size, settled-offset); size > 0 {
		t.parts = append(t.parts, part{io.NewSectionReader(f, 0, size), offset, line})
	}
	return err
}

func (t *Text) addSegments(dir string, id int, settled int64) error {
	entries, err := os.ReadDir(folder(dir))
	for _, e := range entries {
		var offset int64
		var line int
		suffix, ours := strings.CutPrefix(e.Name(), strconv.Itoa(id)+".")
		if n, _ := fmt.Sscanf(suffix, "%d.%d", &offset, &line); ours && n == 2 {
			err = errors.Join(err, t.add(headPath(dir, id)+"."+suffix, offset, line, settled))
		}
	}
	slices.SortFunc(t.parts, func(a, b part) int { return cmp.Compare(a.offset, b.offset) })
	return err
}

// Close releases the files.
func (t *Text) Close() {
	for _, f := range t.files {
		_ = f.Close() // only read
	}
}

// Size returns the offset of the end.
func (t *Text) Size() int64 {
	if len(t.parts) == 0 {
		return 0
	}
	return t.parts[len(t.parts)-1].end()
}

// Dropped returns the first and last line that are not kept whole, if there are any.
func (t *Text) Dropped() (first, last int, ok bool) {
	for i := 1; i < len(t.parts); i++ {
		if end := t.parts[i-1].end(); end < t.parts[i].offset {
			return t.LineAt(end), t.parts[i].line, true
		}
	}
	return 0, 0, false
}

// Slice returns the bytes that are kept between two offsets.
func (t *Text) Slice(from, to int64) string {
	var out []byte
	for _, p := range t.parts {
		if lo, hi := max(from, p.offset), min(to, p.end()); lo < hi {
			buf := make([]byte, hi-lo)
			n, _ := p.ReadAt(buf, lo-p.offset) // a short read gives short text
			out = append(out, buf[:n]...)
		}
	}
	return string(out)
}

// LineAt returns the number of the line that holds offset.
func (t *Text) LineAt(offset int64) int {
	line, first := 0, 0
	for i, p := range t.parts {
		if p.line >= 0 && p.offset <= offset {
			line, first = p.line, i
		}
	}
	buf := make([]byte, min(bufferSize, offset))
	for _, p := range t.parts[first:] {
		for at, end := p.offset, min(offset, p.end()); at < end; at += int64(len(buf)) {
			n, _ := p.ReadAt(buf[:min(int64(len(buf)), end-at)], at-p.offset)
			line += bytes.Count(buf[:n], []byte{'\n'})
		}
	}
	return line
}

// Count returns the number of lines.
func (t *Text) Count() int {
	size := t.Size()
	if size == 0 {
		return 0
	}
	return t.LineAt(size-1) + 1
}

// A Piece is a line without its newline or, of a line too long to hold, up to 64 KiB.
type Piece struct {
	Line  int
	Bytes []byte // valid until the next piece
	More  bool   // the line goes on
}

// Pieces yields everything that is kept, in order.
func (t *Text) Pieces(yield func(Piece) bool) {
	for rest := t.parts; len(rest) > 0; {
		line := max(rest[0].line, 0)
		var run []io.Reader
		for end := rest[0].offset; len(rest) > 0 && rest[0].offset == end; rest = rest[1:] {
			run, end = append(run, io.NewSectionReader(rest[0], 0, rest[0].Size())), rest[0].end()
		}
		var more bool
		pieces := bufio.NewScanner(io.MultiReader(run...))
		pieces.Buffer(make([]byte, bufferSize), bufferSize)
		pieces.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			if more = len(data) == bufferSize && bytes.IndexByte(data, '\n') < 0; more {
				end := Seam(data)
				return end, data[:end], nil
			}
			return bufio.ScanLines(data, atEOF)
		})
		for pieces.Scan() {
			if !yield(Piece{line, pieces.Bytes(), more}) {
				return
			}
			if !more {
				line++
			}
		}
	}
}

// Seam returns a place near the end of text at which to part a long line: between two fields
// if there is one, since a secret is recognised only whole and with its name.
func Seam(text []byte) int {
	const reach = 8 << 10
	from := max(len(text)-reach, 0)
	for _, between := range []string{`",`, ",", ";", "&", " "} {
		if i := bytes.LastIndex(text[from:], []byte(between)); i >= 0 {
			return from + i + len(between)
		}
	}
	for end := len(text) - 1; end > from; end-- {
		if utf8.RuneStart(text[end]) {
			return end
		}
	}
	return len(text)
}

// A Block is whole lines with their newlines or, of a line too long to hold, up to 64 KiB.
type Block struct {
	Offset int64
	Line   int
	Bytes  []byte // valid until the next block
}

// Blocks yields what is kept between two offsets. It reads a flood of short lines far faster than Pieces.
func (t *Text) Blocks(from, to int64) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		buf := make([]byte, min(bufferSize, max(to-from, 0)))
		at, line := from, t.LineAt(from)
		for i, p := range t.parts {
			if p.offset > at {
				at, line = p.offset, p.line // the bytes before were dropped
			}
			for at < min(p.end(), to) {
				room := buf[:min(int64(len(buf)), to-at)]
				b := room[:readAt(t.parts[i:], room, at)]
				if last := bytes.LastIndexByte(b, '\n'); len(b) == bufferSize && last >= 0 {
					b = b[:last+1]
				}
				if len(b) == 0 || !yield(Block{at, line, b}) {
					return
				}
				at, line = at+int64(len(b)), line+bytes.Count(b, []byte{'\n'})
			}
		}
	}
}

// readAt fills buf from an offset in the first part, as far as the parts follow on from each other.
func readAt(parts []part, buf []byte, offset int64) (n int) {
	for _, p := range parts {
		at := offset + int64(n)
		if n == len(buf) || at < p.offset {
			break
		}
		read, _ := p.ReadAt(buf[n:], at-p.offset) // a short read gives short text
		n += read
	}
	return n
}

// LastLines returns the offset at which the last n lines start.
func (t *Text) LastLines(n int) int64 {
	if n <= 0 {
		return t.Size()
	}
	end := t.Size() - 1 // a final newline starts no line
	for _, p := range slices.Backward(t.parts) {
		for end = min(end, p.end()); end > p.offset; {
			start := max(end-bufferSize, p.offset)
			text := t.Slice(start, end)
			for i := strings.LastIndexByte(text, '\n'); i >= 0; i = strings.LastIndexByte(text[:i], '\n') {
				if n--; n == 0 {
					return start + int64(i) + 1
				}
			}
			end = start
		}
	}
	return 0
}

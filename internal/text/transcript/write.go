// Package transcript keeps each command's rendered output in its session's folder.
//
// Command 7 starts in out/7. Past headLimit it goes on in out/7.OFFSET.LINE, of which
// only the newest two are kept, so a flood leaves its start and its end. An empty file such
// as out/7.lost says that text is missing and nobody knows how much.
package transcript

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/natefinch/atomic"
)

const (
	headLimit    = 24 << 20
	segmentLimit = 4 << 20
	bufferSize   = 64 << 10

	// A session keeps this many bytes and commands; the oldest go first.
	sessionBytes    = 128 << 20
	sessionCommands = 1000
)

func folder(dir string) string { return filepath.Join(dir, "out") }

func headPath(dir string, id int) string { return filepath.Join(folder(dir), strconv.Itoa(id)) }

// A Writer takes one command's output as it settles. It is not safe for concurrent use.
type Writer struct {
	dir      string
	id       int
	buf      []byte
	file     *os.File
	room     int64 // left in file
	size     int64
	lines    int
	segments []string
	failed   bool
}

// Create starts the transcript of command id in a session's folder. It touches no file yet.
func Create(dir string, id int) *Writer { return &Writer{dir: dir, id: id} }

// Write never fails: on a full disk the command must go on, and its transcript says that text was lost.
func (w *Writer) Write(p []byte) (int, error) {
	w.buf = append(w.buf, p...)
	if len(w.buf) >= bufferSize {
		w.Flush()
	}
	return len(p), nil
}

// Flush makes what was written readable, and returns how many bytes that is in all.
func (w *Writer) Flush() int64 {
	for rest := w.buf; len(rest) > 0 && !w.failed; {
		if w.room == 0 && w.nextFile() != nil {
			w.fail()
			break
		}
		n, err := w.file.Write(rest[:min(int64(len(rest)), w.room)])
		w.lines += bytes.Count(rest[:n], []byte{'\n'})
		w.size, w.room, rest = w.size+int64(n), w.room-int64(n), rest[n:]
		if err != nil {
			w.fail()
		}
	}
	w.buf = w.buf[:0]
	return w.size
}

// Replace puts text in place of all that was written. It also reopens a closed Writer.
func (w *Writer) Replace(text string) {
	for _, path := range w.segments {
		_ = os.Remove(path) // without a full head, no reader looks for it
	}
	w.buf, w.segments = w.buf[:0], nil
	if Replace(w.dir, w.id, text) != nil || w.resume() != nil {
		w.fail()
	}
}

// A Span is some text of a transcript, at its offset.
type Span struct {
	Offset int64
	Text   string
}

// Without returns text less those of the spans, which are in order, that are still in their place.
func Without(text []byte, spans []Span) []byte {
	for _, s := range slices.Backward(spans) {
		if at := int(s.Offset); at <= len(text) && bytes.HasPrefix(text[at:], []byte(s.Text)) {
			text = slices.Delete(text, at, at+len(s.Text))
		}
	}
	return text
}

// Remove takes spans out of a transcript that has been closed. It leaves a flood whose middle has been dropped as it is.
func (w *Writer) Remove(spans []Span) {
	if len(spans) == 0 || len(w.segments) > 0 {
		return
	}
	if text, err := os.ReadFile(headPath(w.dir, w.id)); err == nil {
		_ = Replace(w.dir, w.id, string(Without(text, spans))) // it is then as it was
	}
}

// Reopen returns a Writer that goes on after the last whole line of a transcript, and up to reach bytes before that.
// It fails for a flood whose middle has been dropped.
func Reopen(dir string, id int, reach int) (w *Writer, tail string, err error) {
	w = Create(dir, id)
	text, err := os.ReadFile(headPath(dir, id))
	if errors.Is(err, fs.ErrNotExist) {
		return w, "", nil
	} else if err != nil || len(text) >= headLimit {
		return w, "", errors.Join(err, errors.New("the transcript cannot be continued"))
	}
	end := bytes.LastIndexByte(text, '\n') + 1
	return w, string(text[max(end-reach, 0):end]), errors.Join(os.Truncate(headPath(dir, id), int64(end)), w.resume())
}

// resume has the Writer go on at the end of the transcript's first file.
func (w *Writer) resume() error {
	if w.file != nil {
		_ = w.file.Close() // it may be closed already
	}
	file, err := os.OpenFile(headPath(w.dir, w.id), os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(file)
	w.file, w.size, w.lines, w.failed = file, int64(len(text)), bytes.Count(text, []byte{'\n'}), false
	w.room = headLimit - w.size
	return err
}

// Restore writes the transcript again if its folder was deleted. The file is still open, so only a flood's start is lost.
func (w *Writer) Restore() {
	if w.file == nil || Exists(w.dir, w.id) {
		return
	}
	text, err := io.ReadAll(io.NewSectionReader(w.file, 0, headLimit))
	if err != nil || len(w.segments) > 0 {
		w.MarkLost()
	}
	pending := slices.Clone(w.buf)
	w.Replace(string(text))
	w.buf = pending
}

// MarkLost records that some of the output could not be kept. An empty file usually fits even on a full disk.
func (w *Writer) MarkLost() { _ = MarkLost(w.dir, w.id) }

// MarkBypassed records that the command wrote straight to its terminal, and that the transcript may lack that text.
func (w *Writer) MarkBypassed() { _ = mark(headPath(w.dir, w.id) + bypassedMark) }

func (w *Writer) fail() {
	w.failed = true
	w.MarkLost()
	_ = mark(headPath(w.dir, w.id) + unwrittenMark) // it only words a hint
}

func (w *Writer) nextFile() (err error) {
	path := headPath(w.dir, w.id)
	w.room = headLimit
	if w.file != nil {
		if err := w.file.Close(); err != nil {
			return err
		}
		path, w.room = fmt.Sprintf("%s.%d.%d", path, w.size, w.lines), segmentLimit
		if w.segments = append(w.segments, path); len(w.segments) > 2 {
			_ = os.Remove(w.segments[0]) // on Windows a reader may hold it; prune gets it later
			w.segments = w.segments[1:]
		}
	}
	w.file, err = create(path)
	return err
}

func create(path string) (*os.File, error) {
	const flags = os.O_RDWR | os.O_CREATE | os.O_TRUNC
	f, err := os.OpenFile(path, flags, 0o600)
	if os.IsNotExist(err) && os.Mkdir(filepath.Dir(path), 0o700) == nil {
		return os.OpenFile(path, flags, 0o600)
	}
	return f, err
}

// Close ends the transcript.
func (w *Writer) Close() error {
	w.Flush()
	prune(w.dir, w.id, w.size)
	if w.file == nil {
		return nil
	}
	return w.file.Close()
}

// Replace stores the whole of a command's settled output.
func Replace(dir string, id int, text string) error {
	if len(text) > headLimit {
		text = text[len(text)-headLimit+1:]
		if err := MarkLost(dir, id); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(folder(dir), 0o700); err != nil {
		return err
	}
	defer prune(dir, id, int64(len(text)))
	return atomic.WriteFile(headPath(dir, id), strings.NewReader(text))
}

// prune holds a session to its limits after command id wrote size bytes. Listing the
// folder costs more than a small command does, so small ones share that cost.
func prune(dir string, id int, size int64) {
	if size < bufferSize && id%100 != 0 {
		return
	}
	type file struct {
		os.DirEntry
		id int
	}
	entries, _ := os.ReadDir(folder(dir)) // what cannot be listed cannot be pruned
	var files []file
	for _, e := range entries {
		name, _, _ := strings.Cut(e.Name(), ".")
		if n, err := strconv.Atoi(name); err == nil {
			files = append(files, file{e, n})
		}
	}
	slices.SortFunc(files, func(a, b file) int { return cmp.Compare(b.id, a.id) })
	var total int64
	oldest := id - sessionCommands + 1
	for _, f := range files {
		if info, err := f.Info(); err == nil {
			total += info.Size()
		}
		if total > sessionBytes {
			oldest = max(oldest, min(f.id+1, id))
			break
		}
	}
	removed := 0
	for _, f := range files {
		if f.id < oldest {
			_ = os.Remove(filepath.Join(folder(dir), f.Name())) // the next prune tries again
			removed = max(removed, f.id)
		}
	}
	if removed > 0 {
		_ = os.WriteFile(prunedPath(dir), []byte(strconv.Itoa(removed)), 0o600) // it only words a hint
	}
}

func prunedPath(dir string) string { return filepath.Join(folder(dir), "pruned") }

// Pruned reports whether a command's output has made way for newer commands'.
func Pruned(dir string, id int) bool {
	text, _ := os.ReadFile(prunedPath(dir)) // no file, nothing pruned
	newest, _ := strconv.Atoi(string(text))
	return id <= newest
}

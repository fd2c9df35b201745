package textfile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"
)

// Cap is the size at which a Capped file loses its middle, as a command's kept output does.
const Cap = 32 << 20

const (
	cappedHead = 24 << 20
	// cappedTail is small because what is written between reading it and cutting the file is lost.
	cappedTail = 64 << 10
	gapLine    = "[Lines are missing here: this file reached its limit of 32 MiB.]\n"

	// A flood adds some tens of megabytes in growingPause. A quiet file costs a stat each quietPause.
	growingPause = 20 * time.Millisecond
	quietPause   = 250 * time.Millisecond
)

// Capped is the path of a file to which another program appends. It is cut from outside, since
// a pipe in between would stop or kill that program if its reader went away.
type Capped string

// Watch trims the file whenever it passes Cap, until it has been removed or done is closed.
func (c Capped) Watch(done <-chan struct{}) {
	for size := int64(-1); ; {
		info, err := os.Stat(string(c))
		if err != nil {
			return
		}
		pause := quietPause
		if info.Size() != size {
			pause = growingPause
		}
		if size = info.Size(); size > Cap {
			_, _ = c.Trim() // Windows may refuse while the program has it open, so it is tried again
		}
		select {
		case <-done:
			return
		case <-time.After(pause):
		}
	}
}

// Trim cuts a file that is past Cap down to its first and last lines, with one between them
// that says so. It reports whether the file has ever been cut.
func (c Capped) Trim() (cut bool, err error) {
	f, err := os.OpenFile(string(c), os.O_RDWR, 0)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	const from = cappedHead - cappedTail
	text := make([]byte, cappedTail+len(gapLine))
	if _, err := f.ReadAt(text, from); err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	gap := bytes.Index(text, []byte(gapLine))
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil || size <= Cap {
		return gap >= 0, err
	}
	if gap < 0 { // whole lines are kept, since half a secret would not be masked
		gap = bytes.LastIndexByte(text[:cappedTail], '\n') + 1
	}
	tail := text[:cappedTail]
	if _, err := f.ReadAt(tail, size-cappedTail); err != nil {
		return false, err
	}
	if _, whole, _ := bytes.Cut(tail, []byte("\n")); len(whole) > 0 {
		tail = whole
	}
	// PowerShell goes on writing at its own offset, which leaves a hole.
	n, err := f.WriteAt(append([]byte(gapLine), bytes.TrimLeft(tail, "\x00")...), int64(from+gap))
	if err != nil {
		return false, err
	}
	return true, f.Truncate(int64(from + gap + n))
}

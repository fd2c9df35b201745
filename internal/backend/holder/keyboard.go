package holder

import (
	"errors"
	"sync"

	"termbridge/internal/sys/ptyproc"
)

const (
	// maxUnread is how much typing may wait for a program that does not read.
	maxUnread = 8 << 20
	// maxUnreadAnswers stops a program that asks and never listens from using up that room.
	maxUnreadAnswers = 64 << 10
	// safeInputSize is less input than fills a terminal's buffer on any system (1,024 bytes on macOS).
	safeInputSize = 512
	// writeSize bounds the stale input that is already on its way when the rest is discarded.
	writeSize = 256
)

var errUnread = errors.New("the program is not reading its input, so nothing more was typed; interrupt it with Ctrl-C")

// A keyboard writes to a console in order, and never blocks.
type keyboard struct {
	console ptyproc.Console

	mu      sync.Mutex
	queue   []byte
	writing bool // a goroutine is emptying the queue
	sent    int  // bytes since the input was last discarded
}

func newKeyboard(c ptyproc.Console) *keyboard { return &keyboard{console: c} }

// press types keys, all or none.
func (k *keyboard) press(keys []byte) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	// The kernel would discard unread input at Ctrl-C, but never sees one that waits behind it.
	if len(keys) == 1 && k.sent > safeInputSize && k.console.Interrupts(keys[0]) {
		k.queue, k.sent = nil, 0
		k.console.DiscardInput()
	}
	if len(k.queue)+len(keys) > maxUnread {
		return errUnread
	}
	k.send(keys)
	return nil
}

// answer sends the terminal's reply to a query.
func (k *keyboard) answer(reply []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.queue) < maxUnreadAnswers {
		k.send(reply)
	}
}

func (k *keyboard) send(p []byte) {
	k.sent += len(p)
	if !k.writing {
		if p = p[k.console.TryWrite(p):]; len(p) == 0 {
			return
		}
		k.writing = true
		go k.drain()
	}
	k.queue = append(k.queue, p...)
}

func (k *keyboard) drain() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for err := error(nil); err == nil && len(k.queue) > 0; {
		chunk := k.queue[:min(len(k.queue), writeSize)]
		k.queue = k.queue[len(chunk):]
		k.mu.Unlock()
		_, err = k.console.Write(chunk)
		clear(chunk) // it may have been a password
		k.mu.Lock()
	}
	k.queue, k.writing = nil, false
}

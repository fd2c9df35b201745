//go:build linux || darwin

package tap

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"termbridge/internal/sys/tty"
)

const (
	// unreadDelay is how long keys may lie on the real tty before the job is suspected of reading the tap.
	unreadDelay = 60 * time.Millisecond
	// pagerStart lets a pager finish starting before it is stopped. A signal at that time can make less drop its input.
	pagerStart = 200 * time.Millisecond
	// probeGap spaces out the probes of a job that is merely busy.
	probeGap = 500 * time.Millisecond
)

// pagers read their keys from the terminal that stderr is on.
var pagers = []string{"less", "more", "most", "pg", "pager"}

// A keyForwarder moves keys to the tap for a job that reads them there: a pager that a
// program has started, or vim at the end of a pipe. A key that has been moved cannot be put
// back, so none is until the job is known to read the tap.
type keyForwarder struct {
	spec   Spec
	tap    int    // the master
	device string // the slave

	reader  int       // a process that is known to read the tap
	unread  time.Time // since when keys have been waiting
	probed  time.Time
	probing bool
}

// backgroundPagers returns the process groups in which a pager runs, out of the foreground of the terminal at path.
func backgroundPagers(path string) []int { return tty.BackgroundGroups(path, pagers) }

// stopBackgroundPagers does what the kernel does to a job that takes its controlling terminal from the background.
// The signal is Ctrl-Z's, on which a pager gives back the screen and the modes, and draws again after fg.
func stopBackgroundPagers(path string) {
	for _, group := range backgroundPagers(path) {
		_ = unix.Kill(-group, unix.SIGTSTP) // it has just exited, or is root's
	}
}

// forward is called at each tick while the tap is raw. Unless a tapped command is running, what reads
// the tap may be a job in the background, so a new reader is not looked for.
func (k *keyForwarder) forward(running bool) {
	waiting, _ := tty.Unread(k.spec.TTY) // a closed pane has none
	inTap, _ := tty.Unread(k.device)
	probeTaken := k.probing && inTap == 0
	if k.probing && inTap > 0 {
		_ = tty.Withdraw(k.device) // at worst a NUL is left for a later reader
	}
	k.probing = false
	if waiting == 0 {
		k.unread = time.Time{}
		return
	}
	if k.unread.IsZero() {
		k.unread = time.Now()
	}
	job := tty.Inspect(k.spec.TTY, k.spec.PID).Job
	if len(job) == 0 {
		return
	}
	if probeTaken {
		k.reader = job[len(job)-1].PID
	}
	readsTap := slices.ContainsFunc(job, func(p tty.Process) bool { return p.PID == k.reader || slices.Contains(pagers, p.Name()) })
	switch {
	case readsTap && inTap == 0:
		k.move()
	case running && !readsTap && time.Since(k.unread) >= unreadDelay && time.Since(k.probed) >= probeGap:
		// Only a reader of the tap can take this byte, and to a program it is no key.
		_, err := unix.Write(k.tap, []byte{0})
		k.probing, k.probed = err == nil, time.Now()
	}
}

// move hands over one key. The next waits for the next tick, since those after
// a "q" are the shell's.
func (k *keyForwarder) move() {
	fd, err := unix.Open(k.spec.TTY, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer func() { _ = unix.Close(fd) }() // only read
	key := make([]byte, 64)
	n := read(fd, key[:1])
	if n == 1 && key[0] == '\x1b' { // the rest of a sequence must not lag behind
		n += read(fd, key[1:])
	}
	_, _ = unix.Write(k.tap, key[:n]) // the tap's queue is empty, so this fits
}

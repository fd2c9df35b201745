//go:build linux || darwin

package tap

import (
	"time"

	"golang.org/x/sys/unix"

	"termbridge/internal/sys/tty"
)

// modes keeps the real tty's settings in step with the tap's. curses sets them through
// stdout and then reads stdin, so what a program changes on the tap is meant for the real tty.
type modes struct {
	real, tap  int
	device     string       // the real tty
	base, last unix.Termios // the tap's, at the reset and at the last look
	changed    unix.Termios // the flags that have changed since the reset
	// fromBackground is set while the tap is raw for a job that has no right to the terminal.
	fromBackground bool
	// stopAt is when that job is to be stopped, or zero, and stoppedAt when the last one was.
	stopAt, stoppedAt time.Time
	revoked           bool
}

// transient are the local flags that are a tty's state, and no setting. FLUSHO, from Ctrl-O, discards all output.
const transient = unix.FLUSHO | unix.PENDIN

// ofTap returns the tap's settings as a program means them. OPOST is off there by our own doing, so
// it counts as on, unless the rest are as cfmakeraw leaves them, which turns that off too.
func (m *modes) ofTap() unix.Termios {
	t, err := unix.IoctlGetTermios(m.tap, tty.GetTermios)
	if m.revoked = err != nil; m.revoked {
		return m.last
	}
	if t.Lflag &^= transient; t.Lflag&(unix.ICANON|unix.ISIG) != 0 {
		t.Oflag |= unix.OPOST
	}
	return *t
}

// settings are the real tty's modes that bear on copying.
type settings struct {
	canonical, echo bool
	translates      bool // it turns LF into CR LF
}

// reset gives the tap the settings that a command finds on the real tty. A line editor
// may have that at the moment, so its changes are undone.
func (m *modes) reset() {
	t, err := unix.IoctlGetTermios(m.real, tty.GetTermios)
	if err != nil {
		return // the pane has closed
	}
	t.Lflag = t.Lflag&^transient | unix.ICANON | unix.ECHO | unix.ISIG | unix.IEXTEN
	t.Iflag = t.Iflag&^unix.INLCR | unix.ICRNL
	t.Oflag &^= unix.OPOST
	_ = unix.IoctlSetTermios(m.tap, tty.SetTermios, t) // what it took is read back
	m.base = m.ofTap()
	m.last, m.changed, m.fromBackground = m.base, unix.Termios{}, false
}

// mirror applies what has changed on the tap to the real tty, and returns the real tty's modes.
// Only changes are applied, since other programs set the real tty directly.
func (m *modes) mirror() settings {
	if now := m.ofTap(); now != m.last {
		raw := now.Lflag&unix.ICANON == 0
		if raw && !m.tapIsRaw() {
			if m.fromBackground = len(backgroundPagers(m.device)) > 0; m.fromBackground {
				m.stopAt = time.Now().Add(pagerStart)
			}
		}
		if !m.fromBackground {
			m.apply(now)
		}
		m.last, m.fromBackground = now, m.fromBackground && raw
	}
	return m.ofReal()
}

func (m *modes) ofReal() settings {
	real, err := unix.IoctlGetTermios(m.real, tty.GetTermios)
	if err != nil {
		return settings{}
	}
	const newlines = unix.OPOST | unix.ONLCR
	return settings{
		canonical: real.Lflag&unix.ICANON != 0, echo: real.Lflag&unix.ECHO != 0, translates: real.Oflag&newlines == newlines,
	}
}

func (m *modes) apply(now unix.Termios) {
	if real, err := unix.IoctlGetTermios(m.real, tty.GetTermios); err == nil {
		applyChanges(real, m.last, now)
		_ = unix.IoctlSetTermios(m.real, tty.SetTermios, real) // the pane has closed
	}
	m.changed.Iflag |= m.last.Iflag ^ now.Iflag
	m.changed.Oflag |= m.last.Oflag ^ now.Oflag
	m.changed.Lflag |= m.last.Lflag ^ now.Lflag
}

// stopBackgroundJob is called at each tick. A job that does not put the modes back as it stops is not waited for.
func (m *modes) stopBackgroundJob() {
	switch now := time.Now(); {
	case !m.stopAt.IsZero() && now.After(m.stopAt):
		m.stopAt, m.stoppedAt = time.Time{}, now
		stopBackgroundPagers(m.device)
	case m.stopAt.IsZero() && m.fromBackground && now.Sub(m.stoppedAt) > activeSpell:
		m.reset()
	}
}

// settle is mirror for the end of a command, and reports whether any change was mirrored
// during it. Each is applied once more, since a program that started just before a change
// reached the real tty will have put the old modes back.
func (m *modes) settle() (changed bool) {
	m.mirror()
	if m.changed == (unix.Termios{}) {
		return false
	}
	m.last.Iflag ^= m.changed.Iflag
	m.last.Oflag ^= m.changed.Oflag
	m.last.Lflag ^= m.changed.Lflag
	m.mirror()
	return true
}

// altered reports whether a program has yet to put the tap's modes back.
func (m *modes) altered() bool { return m.last != m.base }

func (m *modes) tapIsRaw() bool { return m.last.Lflag&unix.ICANON == 0 }

func applyChanges(to *unix.Termios, before, after unix.Termios) {
	to.Iflag = changedBits(to.Iflag, before.Iflag, after.Iflag)
	to.Lflag = changedBits(to.Lflag, before.Lflag, after.Lflag)
	to.Oflag = changedBits(to.Oflag, before.Oflag, after.Oflag)
	for i := range after.Cc {
		if after.Cc[i] != before.Cc[i] {
			to.Cc[i] = after.Cc[i]
		}
	}
}

func changedBits[T uint32 | uint64](to, before, after T) T {
	changed := before ^ after
	return to&^changed | after&changed
}

// hasTypeAhead reports whether keys are waiting on the tty, and leaves them there.
// No program may be reading, since an unfinished line can only be counted in raw mode.
func hasTypeAhead(fd int, path string) bool {
	unread := func() bool {
		n, err := tty.Unread(path)
		return n > 0 || err != nil
	}
	saved, err := unix.IoctlGetTermios(fd, tty.GetTermios)
	if err != nil || unread() {
		return true
	}
	if saved.Lflag&unix.ICANON == 0 {
		return false
	}
	// A failure of any of these means that the pane has closed.
	quiet := *saved
	quiet.Lflag &^= unix.ICANON | unix.ECHO
	_ = unix.IoctlSetTermios(fd, tty.SetTermios, &quiet)
	waiting := unread()
	// Back in canonical mode, macOS takes the keys in again at the next count. That must not echo.
	quiet.Lflag |= unix.ICANON
	_ = unix.IoctlSetTermios(fd, tty.SetTermios, &quiet)
	unread()
	_ = unix.IoctlSetTermios(fd, tty.SetTermios, saved)
	return waiting
}

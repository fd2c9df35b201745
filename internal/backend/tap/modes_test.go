//go:build linux || darwin

package tap

import (
	"testing"

	"golang.org/x/sys/unix"

	"termbridge/internal/sys/tty"
)

func TestCtrlOIsNoSetting(t *testing.T) {
	var fds [2]int
	for i := range fds {
		master, slave, err := tty.OpenPTY()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = master.Close(), slave.Close() })
		fds[i] = int(slave.Fd())
	}
	discards := func(fd int, set bool) bool {
		settings, err := unix.IoctlGetTermios(fd, tty.GetTermios)
		if err == nil && set {
			settings.Lflag |= unix.FLUSHO
			err = unix.IoctlSetTermios(fd, tty.SetTermios, settings)
		}
		if err != nil {
			t.Fatal(err)
		}
		return settings.Lflag&unix.FLUSHO != 0
	}
	m := modes{real: fds[0], tap: fds[1]}
	m.reset()
	discards(m.tap, true)
	if m.mirror(); discards(m.real, false) {
		t.Error("it went from the tap to the real tty")
	}
	discards(m.real, true)
	if m.reset(); discards(m.tap, false) {
		t.Error("it went from the real tty to the tap")
	}
}

package tap

import (
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// chunkSize takes all that a pty holds. Linux lets nothing overtake a write to a terminal once it has begun.
const chunkSize = 128 << 10

func newBypassWatcher(device string) *bypassWatcher {
	return &bypassWatcher{anyTTY: watchEvents("/dev/tty"), ownTTY: WatchWrites(device), attributed: SeesOwnWrites()}
}

// watchEvents returns a function that reports whether the device was written since its last call.
func watchEvents(device string) func() bool {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err == nil {
		_, err = unix.InotifyAddWatch(fd, device, unix.IN_MODIFY)
	}
	events := make([]byte, 1024)
	return func() bool { return err == nil && read(fd, events) > 0 }
}

// WatchWrites does the same for a terminal of the user's. Linux changes its time only when
// that is 8 seconds old, so it is set back after each write.
func WatchWrites(device string) func() bool {
	var set int64
	return func() bool {
		var stat unix.Stat_t
		if unix.Stat(device, &stat) == nil && stat.Mtim.Sec == set {
			return false
		}
		set = time.Now().Add(-time.Minute).Unix()
		_ = unix.UtimesNano(device, []unix.Timespec{{Nsec: unix.UTIME_OMIT}, {Sec: set}}) // then every call says yes
		return true
	}
}

// SeesOwnWrites reports whether a write through /dev/tty changes the time of the terminal's
// own device, as it does from Linux 6.6.
func SeesOwnWrites() bool {
	var system unix.Utsname
	if unix.Uname(&system) != nil {
		return false
	}
	version := make([]int, 2)
	_, err := fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &version[0], &version[1])
	return err == nil && slices.Compare(version, []int{6, 6}) >= 0
}

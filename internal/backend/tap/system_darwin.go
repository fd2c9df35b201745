package tap

import "golang.org/x/sys/unix"

// chunkSize is about what a pty holds. A writer then waits for the terminal nearly as it
// would without the tap, and leaves little behind to be overtaken.
const chunkSize = 2 << 10

func newBypassWatcher(device string) *bypassWatcher {
	return &bypassWatcher{anyTTY: WatchWrites("/dev/tty"), ownTTY: WatchWrites(device)}
}

// SeesOwnWrites reports whether a write through /dev/tty changes the time of the terminal's own device.
// xnu passes it to that device's vnode (tty_tty.c). As no Mac has shown that, the watcher does not count on it.
func SeesOwnWrites() bool { return true }

// WatchWrites returns a function that reports whether the device was written since its last call.
// devfs puts off changing a device's time, but not past the next stat (devfs_vnops.c in xnu).
func WatchWrites(device string) func() bool {
	var last unix.Timespec
	written := func() bool {
		var stat unix.Stat_t
		if unix.Stat(device, &stat) != nil || stat.Mtim == last {
			return false
		}
		last = stat.Mtim
		return true
	}
	written()
	return written
}

package cli

import (
	"io/fs"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// clientInput returns stdin, and a way to leave it as it was found. A client's pipe is handed to Go's
// poller. No thread then blocks on it, so one can do all the work, and a call is not passed between cores.
func clientInput() (in *os.File, restore func()) {
	info, err := os.Stdin.Stat()
	output, _ := os.Stdout.Stat() // one socket for both must stay blocking, for its writes
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 || os.SameFile(info, output) {
		return os.Stdin, func() {}
	}
	flags, err := unix.FcntlInt(0, unix.F_GETFL, 0)
	fd, dupErr := unix.FcntlInt(0, unix.F_DUPFD_CLOEXEC, 0)
	if err != nil || dupErr != nil {
		return os.Stdin, func() {}
	}
	if unix.SetNonblock(fd, true) == nil {
		runtime.GOMAXPROCS(1)
	}
	return os.NewFile(uintptr(fd), os.Stdin.Name()), func() {
		_, _ = unix.FcntlInt(0, unix.F_SETFL, flags) // for whoever reads it next, if anyone does
	}
}

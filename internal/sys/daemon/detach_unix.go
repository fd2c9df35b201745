//go:build unix

package daemon

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// Detach starts cmd outside this process's session, with no descriptor but its standard ones.
func Detach(cmd *exec.Cmd) error {
	CloseInherited()
	cmd.Dir = "/" // it must not keep a volume busy
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}

// CloseInherited closes the descriptors that our starter left open. Go's own are marked to close on exec.
func CloseInherited() {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return
	}
	names, _ := dir.Readdirnames(0) // os.ReadDir also looks at each, which fails on macOS for a kqueue
	_ = dir.Close()
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd) // nothing of ours was written there
		}
	}
}

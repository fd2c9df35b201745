//go:build unix

package standin

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/sys/tty"
)

// startOnPTY starts cmd on a new pty, and returns its master and the name of its device.
func startOnPTY(cmd *exec.Cmd) (*os.File, string, error) {
	blocking, slave, err := tty.OpenPTY()
	if err != nil {
		return nil, "", err
	}
	defer func() { _, _ = blocking.Close(), slave.Close() }()
	if err := unix.IoctlSetWinsize(int(blocking.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: Columns, Row: Rows}); err != nil {
		return nil, "", err
	}
	// Only a master that is non-blocking from the start can be closed under a read.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, "", err
	}
	err = unix.SetNonblock(fd, true)
	master := os.NewFile(uintptr(fd), "master")
	if err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
		err = cmd.Start()
	}
	if err != nil {
		return nil, "", errors.Join(err, master.Close())
	}
	return master, slave.Name(), nil
}

func endSession(leader int) { ptyproc.EndSession(leader) }

func setSize(device string, cols, rows int) error {
	fd, err := unix.Open(device, unix.O_RDONLY|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	return errors.Join(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)}), unix.Close(fd))
}

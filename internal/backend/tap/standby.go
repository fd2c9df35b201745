//go:build linux || darwin

package tap

import (
	"os"
	"os/exec"

	"golang.org/x/sys/unix"
)

// startStandby starts a process that goes on copying when the holder ends or is killed. Otherwise the
// tap would hang up, and the command and any job in the background could print no more.
func (c *Tap) startStandby() (err error) {
	// With its FIFO gone, the hook does not wait for the holder.
	const script = `PATH=/bin:/usr/bin:$PATH; read nothing; rm -f "$1"; exec cat <&3`
	cmd := exec.Command("/bin/sh", "-c", script, "sh", c.spec.file(requestsFile))
	real, err := unix.FcntlInt(uintptr(c.real), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	out := os.NewFile(uintptr(real), c.spec.TTY)
	defer func() { _ = out.Close() }() // a copy
	cmd.Stdout, cmd.ExtraFiles = out, []*os.File{c.master}
	cmd.SysProcAttr = &unix.SysProcAttr{Setpgid: true}
	c.standbyInput, err = cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	c.standby = cmd
	return nil
}

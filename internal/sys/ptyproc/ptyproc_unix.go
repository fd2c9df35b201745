//go:build unix

package ptyproc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"termbridge/internal/sys/tty"
)

// drainLimit is more than a kernel buffers for a pty. Output past it comes from
// a background job, which must not keep the session open.
const drainLimit = 256 << 10

// floodSize is how much output is read before it is taken for a flood, until it pauses.
const floodSize = 16 << 10

type unixConsole struct {
	master *os.File
	raw    syscall.RawConn // the master's descriptor, safe against Close
	// slave stays open so that reads end when the program does, not when it closes the terminal.
	slave *os.File
	pid   int

	exited  chan struct{}
	status  int // set before exited is closed
	drained int // bytes read since then

	flowed int // bytes read since the last pause that was seen
}

func start(p Program, size Size) (_ Console, err error) {
	c := &unixConsole{exited: make(chan struct{})}
	if c.master, c.slave, err = open(); err != nil {
		return nil, fmt.Errorf("opening a pty: %w", err)
	}
	defer func() {
		if err != nil {
			_ = c.Close() // the first error is the one to report
		}
	}()
	if c.raw, err = c.master.SyscallConn(); err != nil {
		return nil, err
	}
	c.Resize(size)
	configure(c.slave, p.Settings)
	cmd := &exec.Cmd{
		Path: p.Path, Args: p.Args, Env: p.Env, Dir: p.Dir,
		Stdin: c.slave, Stdout: c.slave, Stderr: c.slave,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Setctty: true},
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c.pid = cmd.Process.Pid
	go c.reap(cmd)
	return c, nil
}

// open returns a master that deadlines and Close can wake, which a blocking one is not.
func open() (master, slave *os.File, err error) {
	blocking, slave, err := tty.OpenPTY()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = blocking.Close() }() // the duplicate keeps the pty open
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, nil, errors.Join(err, slave.Close())
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		return nil, nil, errors.Join(err, unix.Close(fd), slave.Close())
	}
	return os.NewFile(uintptr(fd), blocking.Name()), slave, nil
}

func (c *unixConsole) reap(cmd *exec.Cmd) {
	_ = cmd.Wait() // the status says how it went
	c.status = cmd.ProcessState.ExitCode()
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		c.status = 128 + int(status.Signal())
	}
	close(c.exited)
	_ = c.master.SetReadDeadline(time.Now()) // wakes Read, which then drains
}

// control runs f on the master's descriptor, unless the console is closed.
func (c *unixConsole) control(f func(fd int)) {
	_ = c.raw.Control(func(fd uintptr) { f(int(fd)) })
}

func (c *unixConsole) Read(p []byte) (int, error) {
	if c.flowed >= floodSize {
		c.control(func(fd int) {
			if !flowsOn(fd) {
				c.flowed = 0
			}
		})
	}
	n, err := c.master.Read(p)
	if err == nil {
		c.flowed = min(c.flowed+n, floodSize)
		return n, nil
	}
	if errors.Is(err, os.ErrDeadlineExceeded) && c.drained < drainLimit {
		c.control(func(fd int) { n, _ = unix.Read(fd, p) })
		if n > 0 {
			c.drained += n
			return n, nil
		}
	}
	return 0, io.EOF // a pty's end is EIO on Linux, and EOF on macOS
}

func (c *unixConsole) Write(p []byte) (int, error) { return c.master.Write(p) }

func (c *unixConsole) TryWrite(p []byte) (n int) {
	c.control(func(fd int) { n, _ = unix.Write(fd, p) })
	return max(n, 0)
}

func (c *unixConsole) Interrupts(key byte) (interrupts bool) {
	c.control(func(fd int) {
		m, err := unix.IoctlGetTermios(fd, tty.GetTermios)
		interrupts = err == nil && key != 0 && m.Lflag&unix.ISIG != 0 &&
			(key == m.Cc[unix.VINTR] || key == m.Cc[unix.VQUIT] || key == m.Cc[unix.VSUSP])
	})
	return interrupts
}

func (c *unixConsole) DiscardInput() {
	c.control(func(fd int) { discardInput(fd, int(c.slave.Fd())) })
}

func (c *unixConsole) Resize(size Size) {
	c.control(func(fd int) {
		// This fails only once the terminal is gone.
		_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{
			Col: uint16(size.Cols), Row: uint16(size.Rows), Xpixel: uint16(size.Width), Ypixel: uint16(size.Height),
		})
	})
}

func (c *unixConsole) PID() int       { return c.pid }
func (c *unixConsole) Device() string { return c.slave.Name() }

func (c *unixConsole) Modes() (modes *tty.Modes) {
	c.control(func(fd int) { modes = tty.ModesOf(uintptr(fd)) })
	return modes
}

func (c *unixConsole) Front() tty.Front { return tty.Inspect(c.Device(), c.pid) }

func (c *unixConsole) Wait() int {
	<-c.exited
	return c.status
}

func (c *unixConsole) Close() error { return errors.Join(c.master.Close(), c.slave.Close()) }

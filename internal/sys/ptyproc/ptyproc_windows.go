package ptyproc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/conpty"
	"golang.org/x/sys/windows"

	"termbridge/internal/sys/tty"
)

const (
	// hangUpGrace lets programs handle CTRL_CLOSE_EVENT, and a shell save its history, before they are killed.
	hangUpGrace = time.Second
	// drainLimit is how long a closed console may take to paint its last output.
	drainLimit = 2 * time.Second
	ctrlC      = 3
	// win32Input is ConPTY's request for keys as Windows's own records. A viewer's terminal that
	// obeyed would hide Enter, Ctrl-C and the key that detaches from us, so it is taken out.
	win32Input = "\x1b[?9001h"
)

type windowsConsole struct {
	// in and out are our own handles on the pipes. ConPty.Close closes its pair at once,
	// while the last output is still to be read.
	in, out *os.File
	job     *job
	pid     int

	mu  sync.Mutex
	pty *conpty.ConPty // nil once it is closed

	exited chan struct{}
	status int // set before exited is closed
}

func start(p Program, size Size) (_ Console, err error) {
	if windows.NewLazySystemDLL("kernel32.dll").NewProc("CreatePseudoConsole").Find() != nil {
		return nil, errors.New("this Windows has no ConPTY; it came with Windows 10 version 1809")
	}
	c := &windowsConsole{exited: make(chan struct{})}
	if c.job, err = newJob(); err != nil {
		return nil, fmt.Errorf("making a job object: %w", err)
	}
	defer func() {
		if err != nil {
			_ = c.Close() // the first error is the one to report
		}
	}()
	if c.pty, err = conpty.New(size.Cols, size.Rows, 0); err != nil {
		return nil, err
	}
	if c.in, err = duplicate(c.pty.InPipeWriteFd()); err != nil {
		return nil, err
	}
	if c.out, err = duplicate(c.pty.OutPipeReadFd()); err != nil {
		return nil, err
	}
	heedInterrupts()
	// It starts suspended, so that it cannot have a child before it is in the job.
	attr := &syscall.ProcAttr{Dir: p.Dir, Env: completeEnv(p.Env), Sys: &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED}}
	pid, handle, err := c.pty.Spawn(p.Path, p.Args, attr)
	if err != nil {
		return nil, err
	}
	process := windows.Handle(handle)
	if err := c.job.adopt(process, pid); err != nil {
		return nil, errors.Join(err, windows.TerminateProcess(process, killed), windows.CloseHandle(process))
	}
	c.pid = pid
	go c.reap(process)
	return c, nil
}

func duplicate(pipe uintptr) (*os.File, error) {
	var own windows.Handle
	self := windows.CurrentProcess()
	if err := windows.DuplicateHandle(self, windows.Handle(pipe), self, &own, 0, false, windows.DUPLICATE_SAME_ACCESS); err != nil {
		return nil, fmt.Errorf("duplicating a pipe: %w", err)
	}
	return os.NewFile(uintptr(own), "conpty"), nil
}

// heedInterrupts clears the "ignore Ctrl-C" flag. A client that starts its server in a new
// process group sets it, and every process below would inherit it.
func heedInterrupts() {
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("SetConsoleCtrlHandler").Call(0, 0) // the shell works without it
}

// reap closes the console once the program has exited, since nothing else ends its output.
func (c *windowsConsole) reap(process windows.Handle) {
	// These fail only on a bad handle.
	var code uint32
	_, _ = windows.WaitForSingleObject(process, windows.INFINITE)
	_ = errors.Join(windows.GetExitCodeProcess(process, &code), windows.CloseHandle(process))
	c.status = int(int32(code)) // as %errorlevel% and $LASTEXITCODE show it
	close(c.exited)
	time.AfterFunc(drainLimit, func() { _ = c.out.Close() })
	c.closePty()
}

// closePty sends CTRL_CLOSE_EVENT to every program on the console. Before Windows 11 24H2
// it also waits for them, and for their output to be read.
func (c *windowsConsole) closePty() {
	c.mu.Lock()
	pty := c.pty
	c.pty = nil
	c.mu.Unlock()
	if pty != nil {
		_ = pty.Close() // it is gone whatever this says
	}
}

func (c *windowsConsole) Read(p []byte) (int, error) {
	if n, err := c.out.Read(p); err == nil {
		return copy(p, bytes.ReplaceAll(p[:n], []byte(win32Input), nil)), nil
	}
	return 0, io.EOF
}

func (c *windowsConsole) Write(p []byte) (int, error) { return c.in.Write(p) }

// TryWrite writes nothing: ConPTY takes only synchronous pipes, where any write may block.
func (c *windowsConsole) TryWrite([]byte) int { return 0 }

// Interrupts assumes the usual mode, since a console's cannot be read from outside.
func (c *windowsConsole) Interrupts(key byte) bool { return key == ctrlC }

// DiscardInput has nothing to do: the console empties the pipe at once, and its own queue at Ctrl-C.
func (c *windowsConsole) DiscardInput() {}

func (c *windowsConsole) Resize(size Size) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pty != nil {
		_ = c.pty.Resize(size.Cols, size.Rows) // this fails only once the console is gone
	}
}

func (c *windowsConsole) PID() int          { return c.pid }
func (c *windowsConsole) Device() string    { return "" }
func (c *windowsConsole) Modes() *tty.Modes { return nil }
func (c *windowsConsole) Front() tty.Front  { return tty.Inspect("", c.pid) }
func (c *windowsConsole) HasJobs() bool     { return c.job.active() > 1 }

// HangUp ends the jobs too: Windows has no nohup, and the job object closes with the console.
func (c *windowsConsole) HangUp() { c.Kill() }

func (c *windowsConsole) Kill() {
	go c.closePty()
	select {
	case <-c.exited:
	case <-time.After(hangUpGrace):
	}
	c.job.kill()
}

func (c *windowsConsole) Wait() int {
	<-c.exited
	return c.status
}

func (c *windowsConsole) Close() error {
	c.job.kill()
	_, _ = c.in.Close(), c.out.Close() // either may be closed already, or never opened
	c.closePty()
	return c.job.close()
}

func loginShell() string {
	for _, name := range []string{"pwsh.exe", "powershell.exe"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return cmp.Or(os.Getenv("ComSpec"), "cmd.exe")
}

package holder

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// conceal keeps cmd from opening a window, as it would if this process has no console.
func conceal(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}

// detach starts cmd with no console, and so no window. It leaves the job object that a client may
// keep its server in; where that job forbids leaving, the session lasts only as long as the job.
func detach(cmd *exec.Cmd) error {
	start := func(flags uint32) error {
		attempt := exec.Command(cmd.Path, cmd.Args[1:]...) // a Cmd starts only once
		attempt.Stdin, attempt.Stdout = cmd.Stdin, cmd.Stdout
		attempt.Dir = os.Getenv("SystemRoot") // Windows will not delete a process's working directory
		attempt.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | flags}
		return attempt.Start()
	}
	err := start(windows.CREATE_BREAKAWAY_FROM_JOB)
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return start(0)
	}
	return err
}

// leaveTerminal fails, since only the startup files of Unix shells call for it.
func leaveTerminal() error { return errors.ErrUnsupported }

func dropStandardFiles() {}

// stopRequests returns nothing: Windows signals a process through its console, and a holder has none.
// When it is ended, as at logging off, its job object ends the session's processes.
func stopRequests() <-chan os.Signal { return nil }

package holder

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/windows"
)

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

// stopRequests returns the signals that ask the holder to end its session: logging off, and shutting down.
func stopRequests() <-chan os.Signal {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	return stop
}

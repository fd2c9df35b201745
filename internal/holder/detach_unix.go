//go:build unix

package holder

import (
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
)

// conceal has nothing to do: only on Windows can a new process open a window.
func conceal(*exec.Cmd) {}

// detach starts cmd outside this process's session, with no descriptor but its standard ones.
func detach(cmd *exec.Cmd) error {
	// Go marks its own descriptors, but not those that it inherited.
	if dir, err := os.Open("/dev/fd"); err == nil {
		names, _ := dir.Readdirnames(0) // os.ReadDir also looks at each, which fails on macOS for a kqueue
		_ = dir.Close()
		for _, name := range names {
			if fd, _ := strconv.Atoi(name); fd > 2 {
				syscall.CloseOnExec(fd)
			}
		}
	}
	cmd.Dir = "/" // a holder must not keep a volume busy
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}

// stopRequests returns the signals that ask the holder to end its session.
func stopRequests() <-chan os.Signal {
	// A signal that our starter ignored would stay ignored in the shell, and Ctrl-C or
	// Ctrl-Z would do nothing there. One that we catch is reset when the shell starts.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU, syscall.SIGPIPE)
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT)
	return stop
}

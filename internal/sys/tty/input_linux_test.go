//go:build !macview

package tty

import (
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"termbridge/internal/test/testenv"
)

func TestJobThatHidesItselfIsUnknown(t *testing.T) {
	testenv.Need(t, "python3")
	s := startSession(t)
	// PR_SET_DUMPABLE 0 closes a process's files in /proc, as running setuid does for sudo.
	s.run(`python3 -c 'import ctypes; ctypes.CDLL(None).prctl(4, 0, 0, 0, 0); print("=%d" % (6*7)); input()'`)
	seen := make(chan Front)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread and its user end with the goroutine
		if os.Geteuid() == 0 {
			const nobody = 65534
			_ = unix.Setfsuid(nobody) // if this fails, root sees the read and the test says so
		}
		seen <- Inspect(s.path, s.pid)
	}()
	if front := <-seen; front.Input != Unknown || front.Program() != "python3" {
		t.Errorf("got %+v", front)
	}
}

func TestJobThatHasJustEndedIsNotReading(t *testing.T) {
	s := startSession(t)
	s.run(ready + "sleep 100")
	job := s.await("sleep", func(f Front) bool { return f.Program() == "sleep" }).Job[0]
	if err := unix.Kill(s.pid, unix.SIGSTOP); err != nil { // so it does not take the terminal back
		t.Fatal(err)
	}
	s.await("the shell to stop", func(Front) bool { shell, _ := readProc(s.pid); return shell.state == 'T' })
	if err := unix.Kill(job.PID, unix.SIGKILL); err != nil {
		t.Fatal(err)
	}
	if front := s.await("no job", func(f Front) bool { return len(f.Job) == 0 }); front.Input != Working {
		t.Errorf("got %+v", front)
	}
}

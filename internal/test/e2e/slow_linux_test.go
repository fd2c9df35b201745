package e2e

import (
	"strconv"
	"syscall"
	"testing"
	"time"
)

// shellStaller returns a function that keeps the shell off the processor for a while, as a loaded machine does.
func (r *rig) shellStaller() func(time.Duration) {
	pid, err := strconv.Atoi(r.Run("echo $$").Want(r.t, "exit=0").Text)
	if err != nil {
		r.t.Fatal(err)
	}
	r.atPrompt()
	return func(d time.Duration) {
		if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
			r.t.Fatal(err)
		}
		resume := time.AfterFunc(d, func() { _ = syscall.Kill(pid, syscall.SIGCONT) })
		r.t.Cleanup(func() { resume.Stop() })
	}
}

func TestSlowShellStillGetsItsCommand(t *testing.T) {
	both(t, func(_ *testing.T, r *rig) {
		r.shellStaller()(6 * time.Second) // past the 5 s that an idle shell has to answer
		r.ok("echo late", "late")
	})
}

func TestSlowShellIsNotIdleAfterEnter(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		stall := r.shellStaller()
		r.Call("send_keys", args{"text": "(exit 4)"})
		stall(time.Second)
		r.Call("send_keys", args{"keys": []string{"enter"}}).Want(t, "state=finished exit=4")
	})
}

func TestSlowPromptIsCountedAmongTheLines(t *testing.T) {
	each(t, bash, func(_ *testing.T, r *rig) {
		r.rc(`PS1='$(sleep 0.6)$ '`)
		r.start().atPrompt()
		r.countsItsLines("seq 101 103", "state=finished exit=0", "101\n102\n103\n")
	})
}

//go:build unix

package applescript

import (
	"os/exec"
	"syscall"
)

// isolate gives cmd a process group of its own, so that a Ctrl-C meant for the MCP
// client spares it, and so that killing it takes along whatever it started.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

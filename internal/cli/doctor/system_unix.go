//go:build unix

package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"termbridge/internal/sys/tty"
)

// checkSystem tries what only this kind of system can show.
func (cfg Config) checkSystem(ctx context.Context) []finding {
	findings := []finding{{verdict: passed, subject: "Jobs", detail: "a terminal's job and its unread input can be seen"}}
	if err := tryJob(ctx); err != nil {
		findings[0] = finding{failed, "Jobs", err.Error(), "run termbridge outside any sandbox; if it is in none, report this"}
	}
	if runtime.GOOS == "darwin" {
		findings = append(findings, checkSignature(ctx))
	}
	return findings
}

// tryJob starts a program on a pty of its own, and looks at it from outside as the server would.
func tryJob(ctx context.Context) error {
	master, slave, err := tty.OpenPTY()
	if err != nil {
		return err
	}
	job := exec.CommandContext(ctx, "/bin/sleep", "60")
	job.Stdin, job.SysProcAttr = slave, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := job.Start(); err != nil {
		return errors.Join(err, slave.Close(), master.Close())
	}
	// The master is closed before the wait, since macOS holds an exiting process until its terminal has drained.
	defer func() { _, _, _, _ = job.Process.Kill(), master.Close(), slave.Close(), job.Wait() }()

	device := slave.Name()
	front := tty.Inspect(device, 0)
	if front.Modes == nil || !slices.ContainsFunc(front.Job, func(p tty.Process) bool { return p.PID == job.Process.Pid }) {
		return fmt.Errorf("the job on a new terminal was not seen; got %v", front.Job)
	}
	const line = "unread\n"
	if _, err := master.WriteString(line); err != nil {
		return err
	}
	before, errBefore := tty.Unread(device)
	errWithdraw := tty.Withdraw(device)
	after, errAfter := tty.Unread(device)
	if err := errors.Join(errBefore, errWithdraw, errAfter); err != nil {
		return err
	}
	if before != len(line) || after != 0 {
		return fmt.Errorf("of %d typed bytes, %d were counted as unread, and %d after withdrawing them", len(line), before, after)
	}
	return nil
}

func checkSignature(ctx context.Context) finding {
	path, _ := os.Executable()                                                            // without it, codesign fails
	out, _ := exec.CommandContext(ctx, "/usr/bin/codesign", "-dv", path).CombinedOutput() // it fails for an unsigned program
	return signatureFinding(string(out))
}

// signatureFinding reads what codesign -dv prints.
func signatureFinding(description string) finding {
	_, team, _ := strings.Cut(description, "TeamIdentifier=")
	team, _, _ = strings.Cut(team, "\n")
	if team == "" || team == "not set" {
		return finding{verdict: skipped, subject: "Signature", detail: "no developer's, so macOS asks for its permissions again after each upgrade"}
	}
	return finding{verdict: passed, subject: "Signature", detail: "team " + team}
}

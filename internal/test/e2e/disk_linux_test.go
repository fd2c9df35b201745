package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// The test runs itself again in a mount namespace of its own, where it can have a small disk.
func TestFullDisk(t *testing.T) {
	const inside = "TERMBRIDGE_TEST_SMALL_DISK"
	if os.Getenv(inside) == "" {
		t.Parallel()
		if out, err := exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", t.TempDir()).CombinedOutput(); err != nil {
			t.Skipf("this system gives no mount namespace to make a small disk in: %v %s", err, out)
		}
		cmd := exec.Command("unshare", "-rm", os.Args[0], "-test.run", "^TestFullDisk$", "-test.v")
		cmd.Env = append(os.Environ(), inside+"=1")
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: TestFullDisk/pty") {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	each(t, bash, func(t *testing.T, r *rig) {
		disk := r.home.Dirs.Config
		if err := errors.Join(os.MkdirAll(disk, 0o700), syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=1m,mode=700")); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			r.cli("kill", "--all")
			_ = syscall.Unmount(disk, syscall.MNT_DETACH)
		})
		r.checked().ok("echo kept", "kept")
		r.Call("setProjectCommand", args{"projectName": "p", "key": "k", "value": "stored"})
		command, open := r.once()
		r.Call("run_command", args{"command": command + "; seq 3000; sleep 100", "until": "^before"}).Want(t, "state=running")

		filler := filepath.Join(disk, "filler")
		if os.WriteFile(filler, make([]byte, 2<<20), 0o600) == nil {
			t.Fatal("the disk did not fill")
		}
		open()
		r.shows("3000")
		r.interrupt()
		// Each answer is either right, or says that the disk is why not.
		for _, c := range []struct{ command, text string }{{"", "3000"}, {"echo during", "during"}} {
			res := r.wait
			if c.command != "" {
				res = r.runLater(c.command)
			}
			if got := res(); !strings.Contains(got.Text, c.text) {
				has(t, strings.ToLower(got.Raw), "free some space")
			}
		}
		r.Call("setProjectCommand", args{"projectName": "p", "key": "k", "value": "new"}).WantError(t, "space")
		r.cli("pause")
		r.Run("echo no").Want(t, "state=busy reason=paused")
		r.cli("resume")

		if err := os.Remove(filler); err != nil {
			t.Fatal(err)
		}
		r.ok("echo next", "next")
		r.Call("read_command_output", args{"command_id": 1}).WantText(t, "kept")
		has(t, r.Call("getProjectCommands", args{"projectName": "p"}).Raw, "stored")
		has(t, r.cli("log"), "echo kept", "echo next")
		r.ranOnce()
	})
}

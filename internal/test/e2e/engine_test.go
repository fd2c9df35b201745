//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"termbridge/internal/test/testenv"
)

func TestContractStateFolderDeleted(t *testing.T) {
	each(t, []string{"bash", "zsh"}, func(t *testing.T, r *rig) {
		r.start().ok("echo earlier", "earlier")
		gate, open := r.gate("go")
		res := r.CallAndOnProgress("run_command", args{"command": "seq 100; " + gate + "; echo after", "timeout_seconds": 2}, func() {
			_ = os.RemoveAll(r.home.Dirs.State) // it fails if the holder has begun to make it again
		})
		has(t, res.Want(t, "state=running command_id=2").Status["hint"], "deleted")
		open()
		r.wait().Want(t, "state=finished exit=0 command_id=2").WantText(t, "after")
		has(t, r.Call("read_command_output", args{"command_id": 2}).Text, "1\n2\n", "100\nafter")
		r.finds(r.Run("seq 3000").Want(t, "state=finished exit=0 command_id=3"), "17")

		own := r.Run("echo before; rm -r '"+r.home.Dirs.State+"'; sh -c 'exit 3'").Want(t, "state=finished exit=3")
		has(t, own.Text, "before")
		r.serve().Call("run_command", args{"session": own.Status["session"], "command": "echo again"}).Want(t, "state=finished exit=0").WantText(t, "again")
	})
}

func TestPanesHolderStoppedAsACommandStarts(t *testing.T) {
	eachPane(t, []string{"bash"}, func(t *testing.T, r *rig) {
		holder := r.holder(r.start().ok("true", "")).Holder
		r.pane.BeforeNextWrite(func() { testenv.Suspend(t, holder) })
		done := make(chan testenv.Result, 1)
		go func() {
			res, _ := r.Try(t.Context(), "run_command", args{"command": "echo $((6*7))"}) // an error leaves it empty
			done <- res
		}()
		r.shows("\n42\n") // the hook has given up on the tap
		if err := syscall.Kill(holder, syscall.SIGCONT); err != nil {
			t.Fatal(err)
		}
		if res := <-done; res.Status["state"] != "finished" { // on a slow machine the call gave up first
			r.Call("read_command_output", args{"command_id": 2}).WantText(t, "42")
		} else {
			res.WantText(t, "42")
		}
	})
}

func TestCommandsBackToBackBehindAWrapper(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "zsh")
	runZsh := " -qc 'exec zsh' /dev/null"
	if runtime.GOOS == "darwin" {
		runZsh = " -q /dev/null zsh"
	}
	r.rc(`[[ $WRAPPED ]] || WRAPPED=1 exec -a "zsh (kiro-cli-term)" ` + testenv.Need(t, "script") + runZsh)
	r.rc(`setopt prompt_subst; PS1='$(sleep 0.05)%% '`)
	r.asOnAMac().atPrompt()
	for i := range 8 {
		r.ok(fmt.Sprint("echo ", i), fmt.Sprint(i))
	}

	gate, open := r.gate("go")
	id := r.leave("sleep 0.05; echo started; " + gate + "; echo 42").Status["command_id"]
	r.userTypes("git st")
	r.shows("git st")
	open()
	r.toEnd(r.wait())
	r.Call("read_command_output", args{"command_id": id}).WantText(t, "started\n42")
}

func TestPanesSocketFitsOnAMac(t *testing.T) {
	eachPane(t, bash, func(t *testing.T, r *rig) {
		const mac, limit = "/Users/a-name-of-thirty-characters-xx/Library/Application Support/termbridge", 103
		r.start().ok("true", "")
		var sockets []string
		_ = filepath.WalkDir(r.home.Dirs.Panes(), func(path string, e fs.DirEntry, err error) error { // the count tells of an error
			if err == nil && e.Type() == fs.ModeSocket {
				sockets = append(sockets, mac+strings.TrimPrefix(path, r.home.Dirs.Config))
			}
			return err
		})
		if len(sockets) != 1 || len(sockets[0]) > limit {
			t.Fatal(sockets)
		}
	})
}

func TestOpenedPaneIsAWholeTerminal(t *testing.T) {
	eachPane(t, []string{"zsh"}, func(t *testing.T, r *rig) {
		r.start().Call("open_session", args{"name": "own", "cwd": "/usr"}).Want(t, "state=idle session=own cwd=/usr")
		pane := r.app.Panes()[1]
		r.home.Write("direct", "echo direct >/dev/tty; seq 3000")
		res := r.Call("run_command", args{"session": pane.ID, "command": "[[ /dev/fd/0 -ef /dev/fd/1 ]] && sh ~/direct"}).Want(t, "state=finished exit=0 session=own")
		has(t, res.Text, "direct\n1\n2\n")
		r.lostNothing(res)
		r.Call("run_command", args{"session": "own", "command": "clear; echo seen"})
		testenv.WaitFor(t, pane.Screen, "seen\n%")
		lacks(t, pane.Text(), "source", "▸", "✓")
		if list := r.Call("list_sessions", nil).Raw; strings.Count(list, "session=") != 2 || !strings.Contains(list, "cwd=/usr") || strings.Contains(list, "program=") {
			t.Fatal(list)
		}

		r.Stop()
		_ = os.RemoveAll(r.home.Dirs.State) // it fails if the holder has begun to make it again
		r.Client = r.serve()
		r.Call("run_command", args{"session": pane.ID, "command": "pwd"}).Want(t, "state=finished exit=0").WantText(t, "/usr")

		pane.Type("echo mine")
		testenv.WaitFor(t, pane.Screen, "echo mine")
		r.serve().Call("run_command", args{"session": pane.ID, "command": "echo no"}).Want(t, "state=busy reason=typing")
		pane.Close()
		r.Call("run_command", args{"session": pane.ID, "command": "touch ~/ran"}).Want(t, "state=closed")
	})
}

func TestContractTypeAheadIsNotOutput(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.start()
		for i, keys := range []string{"clear\r", "echo unfinished"} {
			gate, open := r.gate(fmt.Sprint("go", i))
			r.home.Write("ask", `echo started; printf 'Name: '; read -r name; printf 'so far '; `+gate+`; echo "hi $name"`)
			id := r.leave("sh ~/ask").Status["command_id"]
			r.wait()
			r.userTypes(fmt.Sprint("Ann", i, "\r"))
			r.shows(fmt.Sprint("Ann", i, "\nso far"))
			r.userTypes(keys)
			r.shows("so far " + strings.TrimSpace(keys))
			open()
			r.lostNothing(r.toEnd(r.wait()).Want(t, "state=finished exit=0"))
			want := fmt.Sprint("started\nName: Ann", i, "\nso far hi Ann", i)
			if r.backend == "iterm" { // the echo went round the tap, and the pane's text has the type-ahead too
				want = fmt.Sprint("started\nName: so far hi Ann", i)
			}
			r.Call("read_command_output", args{"command_id": id}).WantText(t, want)
			if i == 0 {
				r.atPrompt()
			}
		}
		r.userTypes(" line\r")
		r.shows("\nunfinished line\n")
	})
}

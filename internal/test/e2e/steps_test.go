//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

func (r *rig) press(keys ...string) testenv.Result { return r.Call("send_keys", args{"keys": keys}) }

// enter gives a program a line, and waits for its next prompt however slow the machine.
func (r *rig) enter(line string) testenv.Result {
	return r.Call("send_keys", args{"text": line, "keys": []string{"enter"}, "timeout_seconds": 30})
}

func TestStepsInADebugger(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		testenv.Need(t, "python3")
		r.home.Write("a.py", "import os, time\n")
		r.Run("python3 -m pdb a.py").Want(t, "state=waiting reason=input")
		r.enter("n")
		r.enter("p 6 * 7").Want(t, "state=waiting reason=input cwd= program=").WantText(t, "42\n(Pdb)")

		// The statement prints the very prompt, and is at work all the same.
		const slow = `print("(Pdb) ", end="", flush=True); os.system("until rm gate 2>/dev/null; do sleep 0.05; done"); print("done")`
		r.Call("send_keys", args{"text": slow, "keys": []string{"enter"}, "until": "done", "timeout_seconds": 1}).Want(t, "state=running matched=")
		r.home.Write("gate", "")
		has(t, r.wait().Want(t, "state=waiting reason=input").Text, "done\n(Pdb)")

		late := args{"text": `time.sleep(1.2); print("done")`, "keys": []string{"enter"}, "until": `done|\(Pdb\)`}
		has(t, r.Call("send_keys", late).Want(t, "matched=true").Text, "done")
	})
}

func TestAnEditCostsItsRows(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		testenv.Need(t, "vim")
		var file strings.Builder
		for line := range 100 {
			fmt.Fprintf(&file, "line %d of a file that is wide enough to make a whole screen of it costly\n", line+1)
		}
		r.home.Write("file", file.String())
		r.Call("run_command", args{"command": "vim -n -u NONE -N file", "until": "line 20 of"})
		r.Call("read_screen", nil)
		edit := r.Call("send_keys", args{"text": "5GAedited", "keys": []string{"escape"}, "until": "costlyedited"})
		if !strings.HasPrefix(edit.Status["changed"], "5") || !strings.HasPrefix(edit.Text, "5: line 5 of") || len(edit.Raw) > 600 {
			t.Errorf("an edit gave %s", edit.Raw)
		}
		has(t, r.Call("send_keys", args{"keys": []string{"ctrl+e"}, "until": `\Aline 2 `}).Want(t, "changed=").Text, "line 20 of")
		has(t, r.serve().Call("send_keys", args{"text": "l"}).Want(t, "changed=").Text, "line 20 of")
		r.press("escape", ":wq", "enter")
		r.wait().Want(t, "state=finished exit=0")
		has(t, r.read("file"), "costlyedited\n")
	})
}

func TestAWizardIsShownFromItsFirstRow(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.home.Write("wizard", `i=1; echo '? Fruit'
while :; do
  for n in 1 2 3; do [ $n = $i ] && p='>' || p=' '; echo "$p fruit $n"; done
  read -rsn1 k; [ -z "$k" ] && break; read -rsn2 k; i=$((i+1)); printf '\033[3A'
done; echo chose $i`)
		r.Run("seq 100 160")
		r.Run("bash wizard")
		r.Call("send_keys", args{"keys": []string{"down"}, "until": "> fruit 2"}).Want(t, "matched=true").WantText(t, "? Fruit\n  fruit 1\n> fruit 2\n  fruit 3")
		testenv.WaitFor(t, func() string { return r.Call("read_screen", nil).Status["selected"] }, "fruit 2")
		lacks(t, r.press("enter").Text, "160")
	})
}

func TestContractSelection(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		testenv.Need(t, "dialog")
		const question = "LANG=C.UTF-8 NCURSES_NO_UTF8_ACS=1 dialog --yesno 'Drop the database?' 7 40; echo answered $?"
		selects := func(text string) {
			testenv.WaitFor(t, func() string { return r.Call("read_screen", nil).Raw }, "selected="+text)
		}
		r.Run(question).Want(t, "state=waiting selected=Yes")
		r.press("tab")
		selects("No")
		has(t, r.Call("send_keys", args{"keys": []string{"enter"}, "until": "answered 1"}).Text, "answered 1")
		r.wait()

		r.userTypes("clear; " + question + "\r")
		selects(map[bool]string{false: "Yes", true: "unknown"}[r.backend == "iterm"])
	})
}

func TestLongOutputIsCutForItsPurpose(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").start()
	var file strings.Builder
	for line := 1; file.Len() < 22_000; line++ {
		fmt.Fprintf(&file, "\treturn fmt.Errorf(\"error: step %d\")\n", line)
	}
	r.home.Write("a.go", file.String())
	first := r.Run("cat a.go")
	var offset int
	_, next, _ := strings.Cut(first.Status["hint"], "offset=")
	if _, err := fmt.Sscanf(next, "%d", &offset); err != nil || len(first.Text) < 19_000 {
		t.Fatal(err, first.Raw)
	}
	if rest := r.Call("read_command_output", args{"offset": offset}); first.Text+"\n"+rest.Text+"\n" != file.String() {
		t.Errorf("the rest is %s", rest.Raw)
	}

	r.home.Write("trace", strings.Repeat("starting\n", 300)+"Error: no price\n"+strings.Repeat("    at frame (/src/shop/node_modules/a/index.js:1:1)\n", 200))
	trace := r.Call("run_command", args{"command": "cat trace; sleep 100", "until": "Error"}).Want(t, "matched=true")
	if has(t, trace.Text, "Error: no price"); len(trace.Raw) > 3200 {
		t.Errorf("a stack trace gave %s", trace.Raw)
	}
}

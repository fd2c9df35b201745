//go:build unix

package e2e

import (
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"termbridge/internal/backend/holder"
	"termbridge/internal/test/testenv"
)

// The rules here guard harmless commands, so a failure costs a file in the test's home.
const testRules = `{"allow": ["echo"], "ask": ["touch asked"], "deny": ["touch denied", "npm run deploy"]}`

func (r *rig) setRules(text string) {
	r.home.Write(strings.TrimPrefix(r.home.Dirs.Rules(), r.home.Dir), text)
}

func (r *rig) keys(text string, keys ...string) testenv.Result {
	return r.Call("send_keys", args{"text": text, "keys": append([]string{}, keys...)})
}

func wantRule(t *testing.T, res testenv.Result, fields, rule string) testenv.Result {
	t.Helper()
	if res.Want(t, fields).Status["rule"] != rule {
		t.Fatalf("want rule %q in:\n%s", rule, res.Raw)
	}
	return res
}

// approve presses Enter as the user, and expects the asked command to run.
func (r *rig) approve() {
	r.t.Helper()
	if r.exists("asked") {
		r.t.Fatal("it ran before the user's Enter")
	}
	r.userTypes("\r")
	r.wait().Want(r.t, "state=finished exit=0")
	if err := os.Remove(r.home.Dir + "/asked"); err != nil {
		r.t.Fatal(err)
	}
}

func TestRulesCoverEveryTool(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.start().ok("echo before", "before")
		r.setRules(testRules)
		wantRule(t, r.Run("echo a && env touch 'denied'").WantError(t, ""), "state=rejected", "touch denied")
		wantRule(t, r.Call("write_to_terminal", args{"command": "touch denied"}), "state=rejected", "touch denied")
		wantRule(t, r.answer("touch denied"), "state=rejected", "touch denied")
		has(t, r.execute("touch denied", args{}).raw, `"state":"rejected"`, `"rule":"touch denied"`)
		lacks(t, r.text(), "denied")

		r.keys("touch den")
		r.keys("ied")
		wantRule(t, r.Call("send_control_character", args{"letter": "M"}), "state=rejected", "touch denied")
		r.ok("echo cleared", "cleared")

		wantRule(t, r.offer("touch asked"), "state=waiting reason=approval", "touch asked")
		r.keys("", "enter").Want(t, "state=busy")
		r.approve()

		r.keys("touch ask")
		wantRule(t, r.keys("ed", "enter"), "state=waiting reason=approval", "touch asked")
		r.keys("", "enter").Want(t, "state=busy")
		r.approve()

		wantRule(t, r.keys("", "up", "enter"), "state=waiting reason=approval", "cannot be judged")
		r.userTypes("\x03")
		r.wait().Want(t, "state=rejected")
		wantRule(t, r.keys("touch asked\necho more\n"), "state=rejected", "touch asked")
		if r.exists("denied") || r.exists("asked") {
			t.Error("a command got past its rule")
		}
		has(t, r.cli("log"), `rejected deny="touch denied"`, `ask="touch asked"`)
	})
}

func TestRulesUnderConfirm(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").start("--confirm")
	r.setRules(testRules)
	r.home.Write("package.json", `{"scripts": {"deploy": "touch denied"}}`)
	r.ok("echo a | echo b", "b")
	wantRule(t, r.Call("run_script", args{"name": "deploy"}), "state=rejected", "npm run deploy")
	wantRule(t, r.offer("echo a >file"), "state=waiting reason=approval", "")
	r.interrupt()
	r.wait().Want(t, "state=rejected")

	r.setRules("{\n\"allow\": [\"echo\"\n")
	has(t, r.offer("echo a").Want(t, "reason=approval").Status["hint"], "rules.json: line ")
	has(t, r.cli("rules", "check", "echo a"), "ask\nrule: rules.json is broken\n")
	r.setRules(testRules)
	has(t, r.cli("rules", "check", "--shell", "fish", "echo (touch denied)"), "deny\nrule: touch denied\n")
	if out, err := r.home.Command("rules", "init").CombinedOutput(); err == nil || !strings.Contains(string(out), "left as it is") {
		t.Errorf("rules init over a file: %v: %s", err, out)
	}
}

func TestRulesWithoutAHook(t *testing.T) {
	each(t, []string{"dash"}, func(t *testing.T, r *rig) {
		r.start().setRules(testRules)
		wantRule(t, r.offer("touch asked"), "state=waiting reason=approval", "touch asked")
		r.approve()
		r.keys("touch den")
		wantRule(t, r.keys("ied", "enter"), "state=rejected", "touch denied")

		// What a program reads is not a command.
		r.Call("run_command", args{"command": "echo started; head -n 1 >note", "until": "^started"})
		r.answer("touch denied")
		r.awaitFile("note")
		if r.exists("denied") {
			t.Error("a command got past its rule")
		}
	})
}

func TestRulesBehindSSH(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.Call("run_command", args{"command": sshCommand(t, r, "bash"), "until": `[$#] *$`}).Want(t, "matched=true")
		r.setRules(testRules)
		wantRule(t, r.Call("run_command", args{"command": "touch denied", "remote": true}), "state=rejected", "touch denied")
		wantRule(t, r.Call("write_to_terminal", args{"command": "touch denied"}), "state=rejected", "touch denied")
		r.keys("touch den")
		wantRule(t, r.keys("ied", "enter"), "state=rejected", "touch denied")
		r.interrupt()
		r.shows("^C")

		wantRule(t, r.answer("touch asked"), "state=waiting reason=approval", "touch asked")
		wantRule(t, r.keys("", "enter"), "state=waiting reason=approval", "touch asked")
		other := r.serve()
		other.Call("read_screen", nil)
		other.Call("send_keys", args{"keys": []string{"enter"}}).Want(t, "reason=approval")
		if r.exists("denied") || r.exists("asked") {
			t.Fatal("a command got past its rule")
		}
		r.userTypes("\r")
		testenv.Eventually(t, "the approved command", func() (string, bool) { return "", r.exists("asked") })
	})
}

// bells joins the session as a viewer, and returns how many bells it has been sent.
func (r *rig) bells() func() int {
	viewer, err := holder.Join(r.t.Context(), r.home.Dirs, r.ok("echo a", "a").Status["session"], holder.JoinOptions{})
	if err != nil {
		r.t.Fatal(err)
	}
	r.viewer = viewer
	r.t.Cleanup(viewer.Close)
	var mu sync.Mutex
	var printed []byte
	go func() {
		for event := viewer.Next(); event.Kind != holder.Ended; event = viewer.Next() {
			mu.Lock()
			printed = append(printed, event.Data...)
			mu.Unlock()
		}
	}()
	osc := regexp.MustCompile("\x1b\\][^\a\x1b]*\a")
	return func() int {
		r.ok("echo marker", "marker") // all that came before it has then been sent
		var text string
		testenv.Eventually(r.t, "the marker", func() (string, bool) {
			mu.Lock()
			defer mu.Unlock()
			text = string(printed)
			return text, strings.Count(text, "marker") >= 2
		})
		mu.Lock()
		defer mu.Unlock()
		printed = nil
		return strings.Count(osc.ReplaceAllString(text, ""), "\a")
	}
}

func TestBellRingsOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").start()
	r.setRules(testRules)
	bells := r.bells()
	lookAgain := func(reason string) {
		r.Call("wait_for_terminal", args{"timeout_seconds": 0.5}).Want(t, reason)
		r.Call("read_screen", nil).Want(t, reason)
	}
	r.offer("touch asked")
	lookAgain("reason=approval")
	r.approve()
	if n := bells(); n != 1 {
		t.Errorf("%d bells for an approval", n)
	}
	r.Run("read -rsp 'Password: ' p").Want(t, "reason=password")
	lookAgain("reason=password")
	r.userTypes("made-up\r")
	r.wait().Want(t, "state=finished")
	if n := bells(); n != 1 {
		t.Errorf("%d bells for a password", n)
	}
}

func TestMaskIsNeverWrittenBack(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		const env = "DB_PASSWORD=made-up-1\nPORT=80\n"
		r.home.Write(".env", env)
		r.ok("echo '[masked]'", "[masked]")
		r.ok("cat .env", "DB_PASSWORD=[masked]\nPORT=80").Want(t, "masked=1")
		const overwrite = "echo 'DB_PASSWORD=[masked]' >.env"
		has(t, r.Run(overwrite).Want(t, "state=rejected").Status["hint"], "[masked]")
		r.answer(overwrite).Want(t, "state=rejected")
		r.Call("setProjectCommand", args{"projectName": "app", "key": "it", "value": overwrite}).WantError(t, "[masked]")
		if r.read(".env") != env {
			t.Errorf(".env is now %q", r.read(".env"))
		}
		r.ok("export PGPASSWORD=made-up-2", "")
		lacks(t, r.cli("log"), "made-up")
	})
}

func TestEndlessNestingIsRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").start()
	has(t, r.Run("echo "+strings.Repeat("$(", 900_000)).Want(t, "state=rejected").Status["hint"], "100 levels")
	r.ok("echo still", "still")
}

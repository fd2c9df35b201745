package signals

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/shell"
)

// play takes a Tracker through events, and returns each Update as "state/kind", with a "!" if it notifies.
func play(events string) string {
	var t Tracker
	var state shell.State
	var sent []string
	password, now := false, time.Unix(1, 0)
	state.Apply(shell.Report{Event: shell.EventReady}, now)
	for i, event := range strings.Fields(events) {
		token := fmt.Sprint(i)
		switch verb, argument, _ := strings.Cut(event, "="); verb {
		case "run", "offer", "unannounced":
			state.Submit(shell.Command{Token: token})
			state.Apply(shell.Report{Event: shell.EventLoad, Token: token}, now)
			if verb != "offer" {
				state.Apply(shell.Report{Event: shell.EventStart}, now)
			}
			if verb != "unannounced" {
				t.Note(Notice{Token: token, Command: "make", Approval: verb == "offer"})
			}
		case "again":
			t.Note(t.command)
		case "over":
			t.Note(Notice{Token: t.command.Token, Over: true})
		case "unfollowed":
			t.Note(Notice{Command: "make", Approval: true})
		case "start":
			state.Apply(shell.Report{Event: shell.EventStart}, now)
		case "later":
			now = now.Add(longCommand)
		case "password":
			password = !password
		case "ask":
			t.Note(Notice{Ask: &argument})
		case "exit":
			var exit int
			_, _ = fmt.Sscan(argument, &exit)
			state.Apply(shell.Report{Event: shell.EventPrompt, Exit: &exit}, now)
		}
		if u, ok := t.Step(state, password); ok {
			word := strings.TrimSuffix(fmt.Sprint(u.State, "/", u.Kind), "/")
			if u.State == "" {
				word = "clear"
			}
			if u.Notification != "" {
				word += "!"
			}
			sent = append(sent, word)
		}
	}
	return strings.Join(sent, " ")
}

func TestTracker(t *testing.T) {
	for events, want := range map[string]string{
		"unannounced password later exit=1":           "",
		"start password exit=1":                       "",
		"run again exit=1":                            "working clear",
		"run later exit=0 later":                      "working done",
		"run later exit=2 start exit=0":               "working error clear",
		"run later exit=0 unannounced":                "working done clear",
		"run later exit=130":                          "working clear",
		"offer again later start exit=0":              "blocked/permission! working clear",
		"offer later exit=130":                        "blocked/permission! clear",
		"offer over":                                  "blocked/permission! clear",
		"run later exit=0 over":                       "working done",
		"unfollowed":                                  "clear!",
		"run password later password password":        "working blocked/auth! working blocked/auth!",
		"run password ask=a ask=a password exit=0":    "working blocked/auth! blocked/question! clear",
		"run ask=a password ask=":                     "working blocked/question! blocked/auth",
		"ask=a exit=0 start password password exit=0": "blocked/question! blocked/question clear",
		"ask=a offer":                                 "blocked/question! blocked/permission!",
		"ask=a ask=b ask=":                            "blocked/question! blocked/question! clear",
	} {
		if got := play(events); got != want {
			t.Errorf("%s: sent %q, want %q", events, got, want)
		}
	}
}

func TestSequences(t *testing.T) {
	blocked := Update{Signal{ansi.ProgramStateBlocked, ansi.ProgramStatusKindAuth, "hi"}, "4;\x1b]0;x\a\u009c\xff\nb", true}
	const status = "\x1b]7501;state=blocked:id=termbridge:kind=auth:app=termbridge:msg=aGk=\a"
	for _, c := range []struct {
		names  []string
		update Update
		want   string
	}{
		{[]string{"xterm-256color", "iTerm.app"}, blocked, status + "\x1b]9;termbridge: 4; ]0;x ? b\a"},
		{[]string{"xterm-256color", "Apple_Terminal"}, blocked, status},
		{[]string{"xterm-kitty"}, Update{}, "\x1b]7501;state=clear:id=termbridge\a"},
		{[]string{"linux"}, blocked, ""},
	} {
		if got := Identify(c.names...).Sequences(ID, c.update); got != c.want {
			t.Errorf("%v: got %q, want %q", c.names, got, c.want)
		}
	}
}

func TestRecords(t *testing.T) {
	for reports, want := range map[string]string{
		"state=working": "working  0",
		"state=blocked:kind=auth state=working:id=a":             "blocked auth 1",
		"state=blocked state=blocked":                            "blocked  1",
		"state=blocked:msg=YQ== state=blocked:msg=Yg==":          "blocked  2",
		"state=blocked state=working state=blocked":              "blocked  2",
		"state=blocked state=done":                               "  0",
		"state=blocked:id=a/b state=clear:id=a":                  "  0",
		"state=blocked:id=ab state=clear:id=a":                   "blocked  1",
		"state=blocked:id=a state=clear":                         "  0",
		"state=blocked:id=termbridge/p1":                         "  0",
		"state=blocked state=bogus ? id=a":                       "blocked  1",
		"state=blocked:msg=" + strings.Repeat("A", maxReport):    "  0",
		"state=blocked:kind=question state=blocked:id=b:new=key": "blocked  2",
	} {
		var r Records
		for report := range strings.FieldsSeq(reports) {
			r.Take(prefix + report)
		}
		sum := r.Status()
		if got := fmt.Sprintf("%s %s %d", sum.State, sum.Kind, sum.Question); got != want {
			t.Errorf("%.80s: got %q, want %q", reports, got, want)
		}
		if r.Take("133;A"); r.Status() != (ProgramStatus{}) {
			t.Errorf("%.80s: a prompt left %v", reports, r.Status())
		}
	}
}

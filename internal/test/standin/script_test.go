package standin

import (
	"os/exec"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

func TestOnlyKnownTermsWork(t *testing.T) {
	app := Start(t, testenv.NewHome(t), testenv.Need(t, "sh"))
	for expression, want := range map[string]string{
		"app.currentWindow()":                          "null\n",
		"app.currentWindow.id.length":                  "-2700",
		"app.sessions":                                 "has no term sessions",
		"app.windows.byId(1).tabs[0].currentSession()": "An error occurred",
		"Application('iTerm2')":                        "can't be found",
	} {
		script := "function run() { var app = Application('com.googlecode.iterm2'); return " + expression + " }"
		if out, _ := exec.Command(app.Osascript, "-l", "JavaScript", "-e", script).CombinedOutput(); !strings.Contains(string(out), want) {
			t.Errorf("%s gave %q", expression, out)
		}
	}
}

package shell

import (
	"strings"
	"testing"
)

func TestTall(t *testing.T) {
	for name, c := range map[string]struct {
		command string
		want    bool
	}{
		"short":               {"rm -r docs", false},
		"half of the screen":  {strings.Repeat("a\n", 11) + "a", false},
		"blank lines":         {"rm -r docs" + strings.Repeat("\n", 12), true},
		"spaces":              {"rm -r docs;" + strings.Repeat(" ", 1000) + "ls", true},
		"tabs":                {strings.Repeat("\t", 130), true},
		"wide characters":     {strings.Repeat("漢", 500), true},
		"invisible, in <hex>": {strings.Repeat("\u200b", 130), true},
	} {
		if got := Tall(c.command, 80, 24); got != c.want {
			t.Errorf("%s: Tall is %v", name, got)
		}
	}
}

func TestReminderIsOneComment(t *testing.T) {
	reminder := Notice{Rule: "a\nrm b\x1b[2J\u202e", Tall: true}.Reminder()
	if strings.ContainsAny(reminder[1:], "\n\x1b\u202e") {
		t.Errorf("the rule did not stay text: %q", reminder)
	}
	if got := withoutReminder("ls" + reminder); got != "ls" {
		t.Errorf("without it, the line is %q", got)
	}
	if edited := "ls" + reminder + "\npwd"; withoutReminder(edited) != edited {
		t.Error("a line that the user added was dropped")
	}
}

package rules

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"termbridge/internal/shell"
)

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "{\n  \"deny\": [\"git push\"]\n}\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		clean, utf16, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"),
		`{"$schema": "x", "ask": null, /* a */ "deny": [" git \u00a0\t push ",],} // b`, `{"deny": ["git 'push'"]}`,
	} {
		if v := load(t, text).Judge(Line{Text: "git push", Shell: shell.Bash}, false); v.Action != Deny {
			t.Errorf("%q: %+v", text, v)
		}
	}
	if v := load(t, `{"deny": ["rm cafe\u0301"]}`).Judge(Line{Text: "rm café", Shell: shell.Bash}, false); v.Action != Deny {
		t.Errorf("a decomposed accent: %+v", v)
	}
	for _, s := range []*Set{load(t, ""), Load(filepath.Join(t.TempDir(), "none", "rules.json"))} {
		if v := s.Judge(Line{Text: "git push", Shell: shell.Bash}, false); v.Action != Allow {
			t.Errorf("with no rules: %+v", v)
		}
	}
}

func TestBrokenFileIsNamedAndEverythingIsAsked(t *testing.T) {
	for second, want := range map[string]string{
		`"deny": ["a" "b"]`:           "",
		`"Deny": ["a"]`:               "unknown key",
		`"allow": ["a"]`:              "twice",
		`"deny": "a"`:                 "must be a list",
		`"deny": [["a"]]`:             "must be a string",
		`"deny": [" "]`:               "empty",
		`"deny": ["git push *"]`:      "wildcard",
		`"deny": ["curl | sh"]`:       "more than one command",
		`"deny": ["A=1 make"]`:        "assignment",
		`"deny": ["echo 'a"]`:         "not closed",
		`"deny": ["git push –force"]`: "long dash",
	} {
		v := load(t, "{\"allow\": [\"ls\"],\n"+second+"}").Judge(Line{Text: "ls", Shell: shell.Bash}, false)
		if v.Action != Ask || !strings.Contains(v.Why, "rules.json: line 2,") || !strings.Contains(v.Why, want) {
			t.Errorf("%s: %+v", second, v)
		}
	}
}

func TestFileThatCannotBeRead(t *testing.T) {
	dir := t.TempDir()
	if Load(dir).Err() == nil {
		t.Error("a folder passed for a file with no rules")
	}
	link := filepath.Join(dir, "rules.json")
	if err := os.Symlink(filepath.Join(dir, "moved"), link); err != nil {
		t.Skip("no links here:", err)
	}
	if _, err := os.Readlink(link); err == nil && Load(link).Err() == nil {
		t.Error("a link to nothing passed for a file with no rules")
	}
}

package scripts

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func wantCommands(t *testing.T, c Config, project, want string) {
	t.Helper()
	commands, err := c.Commands(project)
	if got := fmt.Sprint(commands); err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestOwnCopyStartsWithTheDefaults(t *testing.T) {
	c := Config{From: []string{tree(t, nil)}, Own: filepath.Join(t.TempDir(), "config")}
	wantCommands(t, c, "any", "[{install npm install} {run npm start} {test npm test} {build npm run build}]")
	if removed, err := c.Remove("app", "test"); removed || err != nil || exists(c.Own) {
		t.Errorf("removed=%v, %v, made a folder=%v", removed, err, exists(c.Own))
	}
	must(t, c.Set("app", Command{"test", "go test"}))
	if removed, err := c.Remove("default", "run"); !removed || err != nil {
		t.Errorf("removed=%v, %v", removed, err)
	}
	wantCommands(t, c, "app", "[{install npm install} {test go test} {build npm run build}]")
	if _, err := c.Command("app", "run"); !errors.Is(err, ErrNoCommand) {
		t.Errorf("got %v", err)
	}
	wantError(t, c.Set("app", Command{"test", " "}), "empty")
}

func TestTheNearestProjectFileIsUsed(t *testing.T) {
	const name = "src/" + commandsFile
	outer := tree(t, files{
		name:           `{"$schema": "x", "default": {"//": ["note"], "a": "outer"}, "app": {"b": "mine"}}`,
		"deep/er/file": "", "other/.git": "",
	})
	server := tree(t, files{name: `{"default": {"a": "server"}}`})
	c := Config{From: []string{filepath.Join(outer, "deep", "er"), server}, Own: t.TempDir()}
	wantCommands(t, c, "app", "[{a outer} {b mine}]")
	must(t, c.Set("app", Command{"a", "new"}))
	wantCommands(t, Config{From: []string{outer}}, "app", "[{a new} {b mine}]")
	c.From[0] = filepath.Join(outer, "other") // another repository
	wantCommands(t, c, "app", "[{a server}]")
}

func TestABrokenFileIsReportedAndKept(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"app\": {\"a\" \"b\"}}": "line 2, column 13",
		`{"app": ["a"]}`:             "line 1, column 9",
	} {
		c := Config{Own: tree(t, files{commandsFile: text})}
		_, err := c.Commands("app")
		wantError(t, err, want)
		wantError(t, c.Set("app", Command{"a", "b"}), want)
		if data, _ := os.ReadFile(filepath.Join(c.Own, commandsFile)); string(data) != text {
			t.Errorf("it became %q", data)
		}
	}
}

func TestContentAtTheWrongLevelIsNotTakenForNone(t *testing.T) {
	c := Config{Own: tree(t, files{commandsFile: `{"$schema": "x", "test": "npm test"}`, mapFile: `{"ls": {"windows": "dir /b"}}`})}
	_, err := c.Command("app", "test")
	wantError(t, err, `line 1, column 26: "test" is at the top level; put it inside "default"`)
	_, _, err = c.Translate("ls", "windows")
	wantError(t, err, `"ls" is at the top level; put it inside "base"`)

	put(t, c.Own, commandsFile, `{"version": "1", "app": {"test": "go test"}}`)
	wantCommands(t, c, "app", "[{test go test}]")
}

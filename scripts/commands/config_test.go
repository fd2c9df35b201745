package commands

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"termbridge/internal/shell"
	"termbridge/scripts/internal/folder"
)

func wantCommands(t *testing.T, c Config, project, want string) {
	t.Helper()
	_, commands, err := c.stored(project)
	if got := fmt.Sprint(commands); err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestOwnCopyHoldsOnlyWhatWasStored(t *testing.T) {
	dir := tree(t, nil)
	c := Config{From: []string{dir}, Own: filepath.Join(t.TempDir(), "config")}
	wantCommands(t, c, "any", "[]")
	if removed, err := c.Remove("app", "test"); removed || err != nil || folder.Exists(c.Own) {
		t.Errorf("removed=%v, %v, made a folder=%v", removed, err, folder.Exists(c.Own))
	}
	must(t, c.Set("app", Command{"test", "go test"}))
	if data, _ := os.ReadFile(filepath.Join(c.Own, commandsFile)); string(data) != "{\n  \"app\": {\n    \"test\": \"go test\"\n  }\n}\n" {
		t.Errorf("the file is %s", data)
	}
	if err := c.Check("app", "run", dir); !errors.Is(err, ErrNoCommand) {
		t.Errorf("got %v", err)
	}
	wantError(t, c.Set("app", Command{"test", " "}), "empty")
}

func TestAFileWithNpmsDefaultsOpensAndTheyCanBeDropped(t *testing.T) {
	dir := tree(t, files{"go.mod": ""})
	c := Config{Own: tree(t, files{commandsFile: `{
  "default": {"install": "npm install", "run": "npm start", "test": "npm test", "build": "npm run build"},
  "app": {"lint": "x"}
}`})}
	if removed, err := c.Remove("default", "test"); !removed || err != nil {
		t.Errorf("removed=%v, %v", removed, err)
	}
	menu, err := c.Menu("app", shell.Target{Cwd: dir})
	if got := fmt.Sprint(menu.Commands, menu.BuiltIn, menu.Notes); err != nil ||
		got != "[{install npm install} {test go test ./...} {build npm run build} {run npm start} {lint x}] [test] []" {
		t.Errorf("got %s, %v", got, err)
	}
	menu, err = c.Menu("ap", shell.Target{Cwd: dir})
	if got := fmt.Sprint(menu.Notes); err != nil || got != `[The project name "ap" is unknown: nothing is stored for it. Known projects: app.]` {
		t.Errorf("got %s, %v", got, err)
	}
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
		_, _, err := c.stored("app")
		wantError(t, err, want)
		wantError(t, c.Set("app", Command{"a", "b"}), want)
		if data, _ := os.ReadFile(filepath.Join(c.Own, commandsFile)); string(data) != text {
			t.Errorf("it became %q", data)
		}
	}
}

func TestContentAtTheWrongLevelIsNotTakenForNone(t *testing.T) {
	c := Config{Own: tree(t, files{commandsFile: `{"$schema": "x", "test": "npm test"}`, mapFile: `{"ls": {"windows": "dir /b"}}`})}
	wantError(t, c.Check("app", "test", c.Own), `line 1, column 26: "test" is at the top level; put it inside "default"`)
	_, _, err := c.Translate("ls", "windows")
	wantError(t, err, `"ls" is at the top level; put it inside "base"`)

	put(t, c.Own, commandsFile, `{"version": "1", "app": {"test": "go test"}}`)
	wantCommands(t, c, "app", "[{test go test}]")
}

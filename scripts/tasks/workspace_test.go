package tasks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"termbridge/internal/test/testenv"
)

func TestScriptsAndTheirDescriptions(t *testing.T) {
	dir := tree(t, files{Manifest: `{
		"scripts": {"z": "1", "?z": "asked", "//": ["a note"], "// b": ["two", "lines"], "b": "2", "c": "3", "d": "4", "e": "5",
			"dev": "wireit", "n": 5},
		"scripts-info": {"c": "info"}, "scriptsComments": {"d": ["a", "list"]}, "ntl": {"descriptions": {"e": "ntl"}},
		"wireit": {"dev": {"command": "vite", "service": true}}}`})
	p, err := ReadPackage(filepath.Join(dir, Manifest))
	must(t, err)
	got := ""
	for _, s := range p.Scripts {
		got += fmt.Sprintf("%s=%s:%s;", s.Name, s.Command, s.Description)
	}
	if want := "z=1:asked;b=2:two lines;c=3:info;d=4:a list;e=5:ntl;dev=vite:(keeps running);"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func folders(w Workspace) string {
	var names []string
	for _, p := range w.Packages {
		names = append(names, w.Folder(p))
	}
	return strings.Join(names, " ")
}

func TestWorkspaceMembers(t *testing.T) {
	for name, declaration := range map[string]files{
		"array":  {Manifest: `{"workspaces": ["./apps/*/", "libs/**", "!**/skip"]}`},
		"object": {Manifest: `{"workspaces": {"packages": ["apps/*", "libs/**", "!libs/skip"]}}`},
		"pnpm":   {Manifest: `{}`, PnpmWorkspace: "\ufeffpackages:\r\n  - apps/* # ours\r\n  - 'libs/**'\r\n  - '!libs/skip/**'\r\n"},
	} {
		dir := tree(t, declaration)
		for _, member := range []string{"apps/a", "apps/.hidden", "libs/deep/b", "libs/skip", "libs/deep/b/node_modules/c", "loose"} {
			put(t, dir, member+"/"+Manifest, "{}")
		}
		put(t, dir, "apps/broken/"+Manifest, "{")
		for from, want := range map[string]string{".": ". apps/a libs/deep/b", "libs/deep/b": "libs/deep/b . apps/a", "loose": "."} {
			w, err := Open(filepath.Join(dir, from, Manifest))
			if got := folders(w); err != nil || got != want {
				t.Errorf("%s from %s: got %q, %v; want %q", name, from, got, err, want)
			}
			if from == "." {
				wantError(t, errors.Join(w.Problems...), filepath.Join("broken", Manifest)+": line")
			}
		}
	}
}

func TestFindingAScript(t *testing.T) {
	dir := tree(t, files{
		Manifest:            `{"workspaces": ["p/*", "q/*"], "scripts": {"lint": "root", "?doc": "x"}}`,
		"p/a/" + Manifest:   `{"name": "@x/a", "scripts": {"test": "a"}}`,
		"p/web/" + Manifest: `{"name": "@x/site", "scripts": {"test": "web"}}`,
		"p/web/Makefile":    "image:\n\tbuild",
		"q/b/" + Manifest:   `{}`,
		"p/b/" + Manifest:   `{"name": "twin", "scripts": {"test": "b"}}`,
		"p/c/" + Manifest:   `{"name": "twin", "scripts": {"test": "c"}}`,
	})
	project, err := OpenProject(dir, "")
	must(t, err)
	find := func(name, packageName string) (Script, error) {
		if packageName == "" {
			return project.Script(name, "")
		}
		only, err := project.Only(packageName)
		if err != nil {
			return Script{}, err
		}
		return only.Script(name, "")
	}
	for ask, want := range map[[2]string]string{
		{"lint", ""}: "root", {"test", "@x/a"}: "a", {"test", "./p/c"}: "c",
		{"test", ""}: "set package to one that has: @x/a", {"test", "twin"}: "several packages",
		{"test", "web"}: "web", {"test", "site"}: "web", {"test", "eb"}: "no package", {"test", "b"}: "their folders: p/b, q/b",
		{"image", "web"}: "build", {"image", ""}: "set package to one that has: p/web",
		{"?doc", ""}: "has no script", {"test", "../.."}: "no package", {"test", "p/*"}: "no package",
	} {
		if s, err := find(ask[0], ask[1]); err != nil && strings.Contains(want, " ") {
			wantError(t, err, want)
		} else if s.Command != want {
			t.Errorf("%v: got %q, %v; want %q", ask, s.Command, err, want)
		}
	}
}

func TestConfinedWorkspaceIgnoresWhatLinksBringIn(t *testing.T) {
	unixOnly(t)
	dir := tree(t, files{
		"app/" + Manifest: `{"workspaces": ["p/*"]}`, "app/p/a/" + Manifest: "{}", "app/p/a/src/x": "", "app/p/file/x": "",
		"app/node_modules/dep/" + Manifest: "{}", "other/" + Manifest: "{}",
	})
	must(t, os.Symlink(filepath.Join(dir, "other"), filepath.Join(dir, "app/p/link")))
	must(t, os.Symlink(filepath.Join(dir, "other", Manifest), filepath.Join(dir, "app/p/file", Manifest)))
	w, err := OpenConfined(filepath.Join(dir, "app", Manifest))
	must(t, err)
	for _, outside := range []string{"other", "app/p/link", "app/p/file", "app/node_modules/dep", "."} {
		if w.Enter(filepath.Join(dir, outside)) {
			t.Errorf("entered %s", outside)
		}
	}
	if !w.Enter(filepath.Join(dir, "app/p/a/src")) || folders(w.Workspace) != "p/a ." {
		t.Errorf("got %s", folders(w.Workspace))
	}
}

func TestWatchFollowsAnEditor(t *testing.T) {
	t.Parallel()
	dir := tree(t, files{Manifest: `{"name": "first"}`})
	path := filepath.Join(dir, Manifest)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var last atomic.Value
	Watch(ctx, path, func(p Package, err error) { last.Store(fmt.Sprint(p.Name, err)) })
	saw := func() string { return fmt.Sprint(last.Load()) }
	testenv.WaitFor(t, saw, "first")
	put(t, dir, Manifest, "")
	testenv.WaitFor(t, saw, "empty")
	put(t, dir, "new", `{"name": "replaced"}`)
	must(t, os.Rename(filepath.Join(dir, "new"), path))
	testenv.WaitFor(t, saw, "replaced")
}

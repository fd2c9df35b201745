package tasks

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/shell"
	"termbridge/scripts/internal/testrepo"
)

func TestMembersAgreeWithTheManagers(t *testing.T) {
	// Each group of patterns has a top folder of its own, so that one run of a manager judges them all.
	patterns := []string{
		"a/!(test)", "b/@(one|two)", "c/{one,t{1..2}}", "d/*", "!d/one", "d/one", "e/**", "!e/one/**", "e/one/deep",
		"!f/one", "f/*", "g/*", "!g/test", "g/t*", "h/+(t|e|s)", "h/[n-p]?e", "./i/*/", "!j/*", "j/one", "k/t!(est)", "l/one", "!l/one",
	}
	list, _ := json.Marshal(patterns)
	for m, c := range map[Manager]struct{ command, name string }{
		Npm:       {"npm pkg get name --workspaces --json", `"(\w+_\w+)"`},
		Pnpm:      {"pnpm ls --recursive --depth -1 --json", `"name": "(\w+_\w+)"`},
		Yarn:      {"yarn --silent workspaces info", `"(\w+_\w+)": \{`},
		YarnBerry: {"yarn workspaces list --json", `"name":"(\w+_\w+)"`},
		Bun:       {"rm bun.lock; bun install --lockfile-only >&2 && cat bun.lock", `"name": "(\w+_\w+)"`},
	} {
		t.Run(string(m), func(t *testing.T) {
			t.Parallel()
			bin, dir := testrepo.ManagerBin(t, string(m)), tree(t, testrepo.ManagerMarks[string(m)])
			put(t, dir, Manifest, `{"name": "root", "private": true, "workspaces": `+string(list)+`}`)
			if m == Pnpm {
				put(t, dir, PnpmWorkspace, "packages: "+string(list))
			}
			for _, top := range "abcdefghijkl" {
				for _, name := range []string{"one", "two", "test", "t1", "one/deep", ".hidden"} {
					folder := string(top) + "/" + name
					put(t, dir, folder+"/"+Manifest, `{"version": "1.0.0", "name": "`+strings.NewReplacer("/", "_", ".", "").Replace(folder)+`"}`)
				}
			}
			put(t, dir, "i/two/"+Manifest, `{"name": "i_two", "version": "1.0.0", "private": true, "workspaces": ["in/*"]}`)
			put(t, dir, "i/two/in/x/"+Manifest, `{"name": "i_nested", "version": "1.0.0"}`)
			put(t, dir, "i/yaml/package.yaml", "name: i_yaml")
			put(t, dir, "i/five/package.json5", "// it's JSON5\n{name: 'i_five', description: 'a \"b\" \\'c\\'',}")

			w, err := Open(filepath.Join(dir, Manifest))
			must(t, errors.Join(err, JoinFirstErrors(w.Problems)))
			var ours, theirs []string
			for _, p := range w.Packages[1:] {
				ours = append(ours, p.Name)
			}
			out, errs, _ := runIn(t, shell.Bash, dir, bin, c.command)
			for _, match := range regexp.MustCompile(c.name).FindAllStringSubmatch(out, -1) {
				theirs = append(theirs, match[1])
			}
			slices.Sort(ours)
			slices.Sort(theirs)
			if theirs = slices.Compact(theirs); len(ours) == 0 || !slices.Equal(ours, theirs) {
				t.Errorf("ours   %v\ntheirs %v\n%s", ours, theirs, errs)
			}
		})
	}
}

func TestWhichWorkspaceAFolderIsIn(t *testing.T) {
	const root = `{"workspaces": ["p/*"]}`
	nested := files{Manifest: root, "yarn.lock": "__metadata:", "p/a/" + Manifest: root, "p/a/p/b/" + Manifest: "{}"}
	for _, c := range []struct {
		project    files
		from, want string
	}{
		{nested, "p/a/p/b", "p/a/p/b . p/a"},
		{nested, "p/a", "p/a . p/a/p/b"},
		{files{Manifest: root, PnpmWorkspace: "onlyBuiltDependencies: []", "p/a/" + Manifest: "{}"}, ".", "."},
		{files{Manifest: root, PnpmWorkspace: "", "p/a/" + Manifest: "{}"}, ".", "."},
		{files{"package.yaml": "name: r", PnpmWorkspace: "packages: [p/*]", "p/a/package.yaml": "scripts: {a: b}"}, "p/a", "p/a ."},
		{files{PnpmWorkspace: "packages: [p/*]", "p/a/" + Manifest: "{}"}, ".", ". p/a"},
		{files{Manifest: "{}", "haskell/package.yaml": "name: h"}, "haskell", "."},
		{files{"r/" + Manifest: `{"workspaces": ["../p/*"]}`, "p/a/" + Manifest: "{}"}, "r", ". ../p/a"},
	} {
		project, err := OpenProject(filepath.Join(tree(t, c.project), c.from), "")
		if got := folders(project.Workspace); err != nil || got != c.want {
			t.Errorf("%v from %s: got %q, %v; want %q", c.project, c.from, got, err, c.want)
		}
	}
}

func TestPatternsThatAreRefused(t *testing.T) {
	dir := tree(t, nil)
	for pattern, want := range map[string]string{
		"@(a|b": "not closed", strings.Repeat("{a,b}", 40): "more than 5000", "{1..999999999}": "more than 5000",
		strings.Repeat("*", 5000): "longer than",
	} {
		_, err := memberDirs(dir, Npm, []string{pattern})
		wantError(t, err, want)
	}
	put(t, dir, PnpmWorkspace, "packages:\n  - apps/*\n  - !apps/test\n")
	_, err := pnpmPatterns(filepath.Join(dir, PnpmWorkspace))
	wantError(t, err, "in quotes")
}

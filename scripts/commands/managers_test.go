package commands

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/shell"
	"termbridge/scripts/internal/testrepo"
	"termbridge/scripts/tasks"
)

func TestRealManagers(t *testing.T) {
	flags := []string{"--", "--cwd", "/", "--prefix", "/", "--filter", "x", "--script-shell=/bin/false", "--version", "-h"}
	for name, marker := range testrepo.ManagerMarks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, bin := tasks.Manager(name), testrepo.ManagerBin(t, name)
			dir := tree(t, marker)
			put(t, dir, tasks.Manifest, `{"name": "root", "private": true, "workspaces": ["p/*"]}`)
			put(t, dir, "p/a b/"+tasks.Manifest, `{"name": "a", "version": "1.0.0", "scripts": {"test": "node show.js", "-x y": "node show.js"}}`)
			put(t, dir, "p/a b/show.js", `console.log("GOT" + JSON.stringify(process.argv.slice(2)) + "\nBY", process.env.npm_config_user_agent); process.exit(7)`)
			if m == tasks.YarnBerry {
				if out, errs, exit := runIn(t, shell.Bash, dir, bin, "yarn install"); exit != 0 {
					t.Fatal(out, errs)
				}
			}
			project, err := tasks.OpenProject(dir, "")
			must(t, err)
			project, err = project.Only("a")
			must(t, err)
			for _, c := range []struct {
				name string
				args []string
			}{{"test", append(flags, awkwardArgs...)}, {"test", flags[3:]}, {"-x y", nil}, {"-x y", flags}} {
				s, err := project.Script(c.name, "")
				must(t, err)
				w, err := s.Line(c.args, shell.Target{Kind: shell.Bash, Cwd: dir})
				if m == tasks.Yarn && c.name != "test" && c.args != nil {
					wantError(t, err, "rename")
					continue
				}
				must(t, err)
				if slices.Equal(c.args, flags[3:]) { // the built-in command must pass them on as well
					p, err := Config{}.Plan("x", "test", c.args, Options{Cwd: "p/a b"}, shell.Target{Kind: shell.Bash, Cwd: dir})
					must(t, err)
					w = p.Wrapped
				}
				out, errs, exit := runIn(t, shell.Bash, dir, bin, w.Line)
				_, rest, _ := strings.Cut("\n"+out, "\nGOT")
				printed, agent, _ := strings.Cut(rest, "\nBY ")
				var got []string
				if json.Unmarshal([]byte(printed), &got) != nil || !slices.Equal(got, c.args) || exit != 7 || !strings.HasPrefix(agent, m.Program()+"/") {
					t.Errorf("%s\nexit %d\n%s%s", w.Line, exit, out, errs)
				}
			}
		})
	}
}

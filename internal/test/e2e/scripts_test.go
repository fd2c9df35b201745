//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"termbridge/internal/test/testenv"
)

// monorepo writes a project in app/ and a stranger in other/, and returns the first's folder.
func (r *rig) monorepo() string {
	testenv.Need(r.t, "npm")
	r.home.Write(".npmrc", "update-notifier=false\nloglevel=silent\n")
	r.home.Write("other/package.json", `{"name": "other", "scripts": {"where": "touch ~/escaped; echo other"}}`)
	r.home.Write("app/packages/api/package.json", `{"name": "@app/api", "scripts": {"where": "basename \"$PWD\"; exit 3"}}`)
	return filepath.Dir(r.home.Write("app/package.json", `{"name": "app", "workspaces": ["packages/*"], "scripts": {
		"Say:It": "printf '[%s]'", "?Say:It": "Says it", "where": "echo app", "dev": "echo started; sleep 60"}}`))
}

// toolList returns a line for each tool, with its description.
func (r *rig) toolList() (text string) {
	list, err := r.ListTools(r.t.Context(), mcp.ListToolsRequest{})
	if err != nil {
		r.t.Fatal(err)
	}
	for _, tool := range list.Tools {
		text += "<" + tool.Name + "> " + tool.Description + "\n"
	}
	return text
}

func TestScriptsFollowTheSession(t *testing.T) {
	each(t, []string{"bash", "fish"}, func(t *testing.T, r *rig) {
		r.start(r.monorepo())
		has(t, r.toolList(), "<say_it> npm script: printf '[%s]' (original name: Say:It)\nSays it\n", "<where> npm script: echo app\n")
		r.Call("say_it", args{"args": []string{"$(id)", "", "--flag"}}).Want(t, "state=finished exit=0 cwd="+r.home.Dir).WantText(t, "[$(id)][][--flag]")
		has(t, r.Call("list_scripts", nil).Raw, "Say:It: printf '[%s]'  # Says it", "package @app/api")
		r.Call("run_script", args{"name": "where", "package": "@app/api"}).Want(t, "state=finished exit=3").WantText(t, "api")
		r.Call("run_script", args{"name": "nope"}).WantError(t, "Say:It, where, dev")
		r.ok("cd other", "")
		lacks(t, r.Call("list_scripts", nil).Raw, "Say:It")
		r.Call("run_script", args{"name": "where"}).WantText(t, "other")
		r.Call("run_script", args{"name": "where", "dir": "../app"}).WantText(t, "app")
	})
}

func TestScriptsAloneCannotBeWidened(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
		app := r.monorepo()
		other := filepath.Join(r.home.Dir, "other")
		if err := os.Symlink(other, filepath.Join(app, "packages", "link")); err != nil {
			t.Fatal(err)
		}
		r.rc("cd ~/other")
		r.start("--tools", "scripts", app)
		lacks(t, r.toolList(), "<run_command>", "<executeCommand>", "<send_keys>")
		for _, call := range []args{
			{"name": "where; touch ~/escaped"}, {"name": "env"}, {"name": "--version"}, {"name": "?Say:It"},
			{"name": "where", "dir": other}, {"name": "where", "dir": app + "/../other"}, {"name": "where", "dir": app + "/packages/link"},
			{"name": "where", "package": "other"}, {"name": "where", "package": "../other"}, {"name": "where", "package": "packages/link"},
		} {
			r.Call("run_script", call).WantError(t, "")
		}
		r.Call("list_scripts", args{"dir": other}).WantError(t, "--tools scripts")
		for range 2 { // the second time, the session is known to be in other/
			r.Call("run_script", args{"name": "where", "args": []string{"--prefix", other, "; touch ~/escaped"}}).
				WantText(t, "app --prefix "+other+" ; touch ~/escaped")
		}
		r.Call("run_script", args{"name": "dev", "until": "^started"}).Want(t, "state=running")
		r.interrupt()
		r.wait().Want(t, "state=finished")
		if r.exists("escaped") {
			t.Fatal("something else ran")
		}
	})
}

func TestScriptToolsStayFresh(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash")
	path := r.home.Write("package.json", `{"scripts": {"old": "a", "run_command": "b"}}`)
	r.start()
	var notices atomic.Int32
	r.OnNotification(func(n mcp.JSONRPCNotification) {
		if n.Method == mcp.MethodNotificationToolsListChanged {
			notices.Add(1)
		}
	})
	has(t, r.toolList(), "<old>", "<run_command_2> npm script: b", "<run_command> Run")

	r.home.Write("package.json", `{"scripts": {"ha`)
	r.Call("old", nil).WantError(t, path+": line")
	has(t, r.toolList(), "<old>")

	var many []string
	for i := 1; i <= 45; i++ {
		many = append(many, fmt.Sprintf(`"s%d": "echo %d"`, i, i))
	}
	if err := os.Rename(r.home.Write("new", `{"scripts": {`+strings.Join(many, ",")+`}}`), path); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the new list", func() (string, bool) {
		list := r.toolList()
		return list, strings.Contains(list, "<s40>") && !strings.Contains(list, "<old>") && notices.Load() > 0
	})
	lacks(t, r.toolList(), "<s41>")
	has(t, r.Call("list_scripts", nil).Raw, "s45: echo 45")
}

func TestReadOnlyOffersNoScriptToRun(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash")
	list := r.start("--read-only", r.monorepo()).toolList()
	has(t, list, "<list_scripts>", "<getProjectCommands>", "<translateCommand>")
	lacks(t, list, "<where>", "<run_script>", "<executeCommand>", "<setProjectCommand>", "<removeProjectCommand>")
}

// A client's config is not read by a shell, so its ~ arrives as it is.
func TestThePackageMayBeNamedFromHome(t *testing.T) {
	t.Parallel()
	for _, arg := range []string{"~/app", "~/app/package.json"} {
		r := newRig(t, "pty", "bash")
		r.monorepo()
		has(t, r.start(arg).toolList(), "<say_it>")
	}
}

//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func TestProjectOptionsLastForOneCommand(t *testing.T) {
	each(t, []string{"bash", "zsh", "fish", "dash"}, func(t *testing.T, r *rig) {
		r.home.Write("my api/marker", "in api\n")
		r.home.Write(".venv/bin/python", "#!/bin/sh\necho in venv")
		r.start().ok("export MINE=kept", "")
		words := []string{"$(echo no)", "it's", `"q"`, "!!", "*", "", `a\`, "é"}
		r.execute(`printf '[%s]'`, args{"args": words}).want(t, 0, "["+strings.Join(words, "][")+"]")
		options := args{"cwd": "my api", "env": args{"PORT": "8 0"}}
		r.execute(`cat marker && echo "$PORT $MINE"`, args{"options": options}).want(t, 0, "in api\n8 0 kept")
		r.execute("python", args{}).want(t, 0, "in venv")
		r.execute("cd /; echo out; echo err >&2; exit 3", args{}).want(t, 3, "out\nerr")
		if e := r.execute("sh -c 'echo out; echo err >&2'", args{"options": args{"splitStderr": true}}).want(t, 0, "out"); e.Stderr != "err" {
			t.Fatal(e.raw)
		}
		e := r.execute("sh -c 'echo started; sleep 60'", args{"options": options, "until": "^started"})
		if e.State != "running" || e.ExitCode != nil || e.ErrorCode != "" {
			t.Fatal(e.raw)
		}
		r.interrupt()
		r.wait().Want(t, "state=finished")
		r.ok(`echo "$PWD:$PORT:$VIRTUAL_ENV"`, r.home.Dir+"::")
	})
}

func TestProjectCommandsInPowerShell(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "pwsh")
	r.home.Write("api/marker", "in api\n")
	r.start()
	r.execute(`printf '[%s]\n'`, args{"args": []string{"$(1)", "it’s", `"q"`, ""}}).want(t, 0, "[$(1)]\n[it’s]\n[\"q\"]\n[]")
	options := args{"cwd": "api", "env": args{"PORT": "80"}}
	r.execute(`cat marker; echo $env:PORT; sh -c 'exit 7'`, args{"options": options}).want(t, 7, "in api\n80")
	r.ok(`"${PWD}:$env:PORT"`, r.home.Dir+":")
}

func TestProjectCommandStatesAndFailures(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.home.Write("api/bun.lock", "")
		r.ok("npm() { echo \"$PORT\"; return 1; }", "")
		e := r.execute("npm run dev", args{"options": args{"cwd": "api", "env": args{"PORT": "80"}}}).want(t, 1, "80")
		if e.Suggestion != "bun run dev" || e.ResolvedCommand != "npm run dev" || e.Session == "" {
			t.Fatal(e.raw)
		}
		r.shows("(builtin cd ./api && PORT=80 npm run dev)")
		r.execute("echo $PORT $DEBUG", args{"options": args{"env": args{"PORT": 3000, "DEBUG": true}}}).want(t, 0, "3000 true")
		r.Call("executeCommand", args{"projectName": "app", "commandKey": "it", "options": args{"env": args{"A": nil}}}).WantError(t, "must be a string")

		asking := "waiting"
		if r.mac || runtime.GOOS != "linux" {
			asking = "running"
		}
		if e := r.execute(`printf 'Name? '; read name; echo "hi $name"`, args{}); e.State != asking || e.ExitCode != nil {
			t.Fatal(e.raw)
		}
		if e := r.execute("true", args{}); e.State != "busy" || e.ExitCode != nil {
			t.Fatal(e.raw)
		}
		has(t, r.answer("you").Raw, "hi you")
		r.wait()

		token := "ghp_" + strings.Repeat("a1B2", 9)
		e = r.execute("sh -c 'echo $0 >&2'", args{"args": []string{token}, "options": args{"splitStderr": true}}).want(t, 0, "")
		lacks(t, e.raw, token)
	})
}

func TestProjectResultsStayWithinTheLimit(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").start()
	e := r.execute(`yes '""""' | head -20000`, args{})
	has(t, e.Stdout, fmt.Sprint(e.Omitted, " lines omitted"))
	if shown := strings.Count(e.Stdout, `""""`); shown+e.Omitted != 20000 {
		t.Errorf("%d lines shown and %d omitted", shown, e.Omitted)
	}
	e = r.execute("seq 9000; seq -f %.0f 2000000 >&2", args{"options": args{"splitStderr": true}})
	has(t, e.Stdout+"|"+e.Stderr+"|"+e.Hint, "9000|1\n", "2000000|", "All of stderr is in")
	e = r.execute(`sh -c 'echo first; yes $(printf %0999d 0) | head -n 70000; echo last' >&2`, args{"options": args{"splitStderr": true}})
	has(t, "|"+e.Stderr+"|"+e.Hint, "|first\n", "last|", "limit of 32 MiB")
	_, path, _ := strings.Cut(e.Hint, "The rest is in ")
	if info, err := os.Stat(strings.TrimSuffix(path, ".")); err != nil || info.Size() > 32<<20 {
		t.Errorf("the file: %v, %v", info, err)
	}
}

func TestProjectFilesNeedNoTerminal(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").start()
	wantJSON := func(tool string, call args, want string) {
		t.Helper()
		if res := r.Call(tool, call); res.IsError || !strings.Contains(res.Raw, want) {
			t.Fatalf("%s: want %s, got %s", tool, want, res.Raw)
		}
	}
	wantJSON("getProjectCommands", args{"projectName": "x"}, `{"projectName":"x","commands":{},"hint":`)
	r.home.Write("package.json", `{"scripts": {"start": "a", "test": "b", "build": "c"}}`)
	wantJSON("getProjectCommands", nil, `{"projectName":"default","commands":{"install":"npm install"`)
	wantJSON("executeCommand", args{"commandKey": "none"}, `project \"default\" has no`)
	wantJSON("getProjectCommands", args{"projectName": "x"},
		`{"projectName":"x","commands":{"install":"npm install","run":"npm start","test":"npm test","build":"npm run build"},`)
	wantJSON("translateCommand", args{"rawCommand": "ls && echo 'a; ls'", "os": "windows"},
		`{"os":"windows","original":"ls && echo 'a; ls'","translated":"dir && echo 'a; ls'"}`)
	wantJSON("executeCommand", args{"projectName": "x", "commandKey": "none"}, `"errorCode":"COMMAND_NOT_FOUND"`)

	r.home.Write("src/project-commands.json", "{\n  // ours\n  \"x\": {},\n}\n")
	var wg sync.WaitGroup
	for i := range 2 {
		server := r.serve()
		for j := range 10 {
			wg.Go(func() {
				if res, err := server.Try(t.Context(), "setProjectCommand", args{"projectName": "x", "key": fmt.Sprint(i, j), "value": "kept"}); err != nil || res.IsError {
					t.Error(err, res.Raw)
				}
			})
		}
	}
	wg.Wait()
	wantJSON("removeProjectCommand", args{"projectName": "x", "key": "0 0"}, `{"projectName":"x","key":"0 0","removed":true}`)
	wantJSON("removeProjectCommand", args{"projectName": "x", "key": "0 0"}, `"removed":false`)
	if text := r.read("src/project-commands.json"); strings.Count(text, "kept") != 19 || !strings.Contains(text, "// ours") {
		t.Fatal(text)
	}

	path := r.home.Write("src/project-commands.json", "{\n oops")
	r.Call("setProjectCommand", args{"projectName": "x", "key": "a", "value": "b"}).WantError(t, path+": line 2, column 2")
	r.Call("executeCommand", args{"projectName": "x", "commandKey": "a"}).WantError(t, path+": line 2, column 2")
	if sessions, _ := os.ReadDir(r.home.Dirs.Sessions()); len(sessions) > 0 || r.read(filepath.Join("src", filepath.Base(path))) != "{\n oops" {
		t.Fatalf("a terminal was opened (%v), or the file was changed", sessions)
	}
}

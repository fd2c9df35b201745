//go:build unix

package e2e

import (
	"testing"

	"termbridge/internal/test/testenv"
)

func TestCommandsAndTasksFollowTheNearestProject(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "make")
	r := newRig(t, "pty", "bash")
	r.home.Write("app/package.json", `{"scripts": {"test": "touch ~/outer"}}`)
	r.home.Write("app/lib/Makefile", "RAN := $(shell touch ~/ran)\ntest: ## Tests the library\n\t@echo inner $(WHAT)\nlint:\n")
	r.home.Write("app/lib/justfile", "lint:\n  echo lint\n")
	r.home.Write("app/lib/mise.toml", "[tasks]\nbroken =\n")
	r.start()
	has(t, r.Call("list_scripts", args{"dir": "app/lib"}).Raw,
		"  test: touch ~/outer\nrunner make (", "  test: echo inner $(WHAT)  # Tests the library", "runner just (", "mise.toml: line 2")
	has(t, r.Call("getProjectCommands", args{"projectName": "lib", "cwd": "app/lib"}).Raw,
		`"commands":{"test":"make test"},"builtIn":["test"]`, `\"lib\" is unknown`)
	r.Call("run_script", args{"name": "lint", "dir": "app/lib"}).WantError(t, "set runner to one of make, just")
	if r.exists("ran") {
		t.Fatal("listing ran the Makefile's code")
	}

	r.Call("run_script", args{"name": "test", "dir": "app/lib", "runner": "make", "args": []string{"WHAT=1"}}).
		Want(t, "state=finished exit=0").WantText(t, "inner 1")
	call := args{"projectName": "lib", "commandKey": "test", "options": args{"cwd": "app/lib"}}
	has(t, r.Call("executeCommand", call).Raw, `"stdout":"inner"`, `"resolvedCommand":"make test"`)
	call["commandKey"] = "deploy"
	has(t, r.Call("executeCommand", call).Raw, "COMMAND_NOT_FOUND", "its keys are [test]", "make [test, lint]")

	r.ok("PATH=/nowhere", "")
	has(t, r.Call("run_script", args{"name": "lint", "dir": "app/lib", "runner": "just"}).Status["hint"], "just is not installed")
	if r.exists("outer") {
		t.Fatal("the outer project's test ran")
	}
}

//go:build unix

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

func TestAnotherFolderHasItsOwnVariables(t *testing.T) {
	direnv, mise := testenv.Need(t, "direnv"), testenv.Need(t, "mise")
	test := func(t *testing.T, r *rig) {
		r.home.Env = append(r.home.Env, "MISE_OFFLINE=1", "MISE_TRUSTED_CONFIG_PATHS="+r.home.Dir)
		for _, stage := range []string{"prod", "dev"} {
			allow := exec.Command(direnv, "allow", r.home.Write(stage+"/.envrc", "export STAGE="+stage))
			if allow.Env = r.home.Env; allow.Run() != nil {
				t.Fatal("direnv allow failed")
			}
			r.home.Write(stage+"/mise.toml", "[env]\nZONE = '"+stage+"'\n")
		}
		r.home.Write("dev/Makefile", "it:\n\t@../show\n")
		r.home.Write("blocked/.envrc", "export STAGE=blocked")
		show := r.home.Write("show", "#!/bin/sh\necho \"[$STAGE|$ZONE|$OWN]\"\n")
		switch r.shell {
		case "fish":
			r.rc("set -x OWN kept; " + mise + " activate fish | source; direnv hook fish | source; function cd; builtin cd $argv; ls; end")
		case "pwsh":
			if exec.Command(direnv, "hook", "pwsh").Run() != nil {
				testenv.Lacks(t, "a direnv that knows PowerShell")
			}
			r.rc("$env:OWN = 'kept'; " + mise + " activate pwsh | Out-String | iex; direnv hook pwsh | Out-String | iex")
		default:
			r.rc(strings.ReplaceAll(`export OWN=kept; eval "$(`+mise+` activate SH)"; eval "$(direnv hook SH)"
				cd() { builtin cd "$@" && ls; }; chpwd() { ls; }`, "SH", r.shell))
		}
		r.start().Run("cd prod").Want(t, "exit=0")
		in := func(cwd string) testenv.Result { return r.Call("run_command", args{"command": show, "cwd": cwd}) }

		in("../dev").Want(t, "exit=0").WantText(t, "[dev|dev|kept]")
		if text := in("../blocked").Text; !strings.Contains(text, "is blocked") || !strings.HasSuffix(text, "[||kept]") {
			t.Errorf("with a blocked .envrc: %s", text)
		}
		r.execute(`[[ -n $STAGE ]] && ../show`, args{"options": args{"cwd": "../dev", "shell": "bash"}}).want(t, 0, "[dev|dev|kept]")
		r.ok(show, "[prod|prod|kept]").Want(t, "cwd="+filepath.Join(r.home.Dir, "prod"))
		// The rules see the task, and not the steps that load the variables.
		r.setRules(`{"deny": ["direnv", "mise"]}`)
		r.Call("run_script", args{"name": "it", "dir": "../dev"}).Want(t, "exit=0").WantText(t, "[dev|dev|kept]")
	}
	each(t, []string{"bash", "zsh", "fish"}, test)
	t.Run("pty/pwsh", func(t *testing.T) {
		t.Parallel()
		test(t, newRig(t, "pty", "pwsh"))
	})
}

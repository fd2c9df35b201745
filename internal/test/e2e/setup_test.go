//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

// works checks what no set-up may break.
func works(t *testing.T, r *rig) {
	t.Helper()
	r.ok(`echo "one!1"`, "one!1") // first, since zsh settles history expansion a line ahead
	r.Run("sh -c 'printf two; exit 3'").Want(t, "state=finished exit=3").WantText(t, "two")
	r.ok("echo \"a!b\" # note\necho c", "a!b\nc")
	r.Run("echo 'open").Want(t, "state=rejected")
	r.ok("true", "")
}

func TestStartupFilesCannotBreakUs(t *testing.T) {
	setups := []struct{ name, shell, rc, needs string }{
		{"rebuilt two-line prompt", "bash", `theme() { echo "top $?"; PS1='\w\n$ '; PS2='more '; PS0=; }; PROMPT_COMMAND=theme`, ""},
		{"rebuilt two-line prompt", "zsh", `precmd() { print "top $?"; PS1=$'%~\n%% '; RPS1='[right]' }; preexec() { print before }`, ""},
		{"rebuilt two-line prompt", "fish", "function fish_prompt; echo top; printf '~> '; end; function fish_right_prompt; printf right; end\n" +
			"function after --on-event fish_postexec; echo after; end; function before --on-event fish_preexec; echo before; end", ""},
		{"vi keys", "bash", "set -o vi", ""},
		{"vi keys", "zsh", "bindkey -v; KEYTIMEOUT=1", ""},
		{"vi keys", "fish", "fish_vi_key_bindings", ""},
		{"traps and hooks", "bash", `trap '[[ $BASH_COMMAND != __tb* ]] || echo plumbing' DEBUG; trap 'e=1' ERR; PROMPT_COMMAND=('echo a' 'echo b'); PS0='zero\n'`, ""},
		{"traps and hooks", "zsh", `a() { print a }; precmd_functions=(a); preexec_functions=(a); TRAPDEBUG() { n=1 }; zle-line-init() { : }; zle -N zle-line-init`, ""},
		{"strict options", "bash", "set -u -o noclobber -o pipefail; shopt -s failglob; shopt -u interactive_comments; IFS=$'\\n'", ""},
		{"strict options", "zsh", "setopt no_unset no_clobber ksh_arrays sh_word_split warn_create_global err_return local_options rc_quotes", ""},
		{"aliases over builtins", "bash", "alias printf=false read=false bind=false local=false source=false builtin=false eval=false return=false", ""},
		{"aliases over builtins", "zsh", "alias printf=false print=false read=false zle=false local=false source=false builtin=false setopt=false", ""},
		{"spelling correction", "zsh", "setopt correct_all; mkdir -p ~/ones", ""},
		{"no prompt expansion", "bash", "shopt -u promptvars", ""},
		{"keyword arguments", "bash", "set -k", ""},
		{"readonly prompt command", "bash", "readonly PROMPT_COMMAND=:", ""},
		{"readonly variables", "bash", "declare -r name=a text=b status=c PAGER=less", ""},
		{"readonly variables", "zsh", "readonly name=a text=b PAGER=less", ""},
		{"slow start", "bash", "sleep 3.2", ""},
		{"slow start", "zsh", "sleep 3.2", ""},
		{"exec of another shell", "bash", "exec zsh", "zsh"},
		{"exec of another shell", "zsh", "exec fish", "fish"},
		{"exec of another shell", "fish", "exec bash", "bash"},
		{"starship", "bash", `eval "$(starship init bash)"`, "starship"},
		{"starship", "zsh", `eval "$(starship init zsh)"`, "starship"},
		{"starship", "fish", "starship init fish | source", "starship"},
		{"plugins", "zsh", "source /usr/share/zsh-autosuggestions/zsh-autosuggestions.zsh\nsource /usr/share/zsh-syntax-highlighting/zsh-syntax-highlighting.zsh",
			"/usr/share/zsh-autosuggestions"},
	}
	t.Parallel()
	for _, setup := range setups {
		t.Run(setup.name, func(t *testing.T) {
			each(t, []string{setup.shell}, func(t *testing.T, r *rig) {
				if _, err := os.Stat(setup.needs); err != nil && setup.needs != "" {
					testenv.Need(t, setup.needs)
				}
				r.rc(setup.rc + "\ntouch ~/loaded")
				before := r.read(".bashrc") + r.read(".zshrc")
				r.start()
				if r.pane != nil { // the user's pane is at its prompt before the agent comes
					testenv.Eventually(t, "a prompt", func() (string, bool) { return r.text(), r.text() != "" })
				}
				works(t, r)
				if !r.exists("loaded") && !strings.HasPrefix(setup.rc, "exec") || r.read(".bashrc")+r.read(".zshrc") != before {
					t.Fatal("the startup file was not loaded, or was changed")
				}
			})
		})
	}
}

// preexecWatcher behaves as bash-preexec does in iTerm2 3.6's shell integration, and notes each line that it reports.
const preexecWatcher = `
watch() {
  [[ -t 1 && $__bp_preexec_interactive_mode ]] || return 0
  __bp_preexec_interactive_mode=''
  [[ ";${PROMPT_COMMAND//$'\n'/;};" == *";$BASH_COMMAND;"* ]] || HISTTIMEFORMAT='' history 1 | cut -c8- >>~/reported
}
ready() { __bp_preexec_interactive_mode=on; }
__bp_preexec_interactive_mode='' PROMPT_COMMAND=ready
trap watch DEBUG`

func TestShellIntegrationSeesEachCommandOnce(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
		r.rc(preexecWatcher)
		r.start().ok("true", "")
		r.home.Write("reported", "")
		r.ok("echo agent", "agent")
		r.atPrompt()
		r.userTypes("echo us")
		r.shows("echo us")
		r.Run("echo refused").Want(t, "state=busy reason=typing")
		r.userRuns("er", "\nuser\n")
		r.atPrompt()
		r.Client = r.serveWith("--confirm")
		r.offer("echo approved").Want(t, "reason=approval")
		r.userRuns("", "\napproved\n")
		r.atPrompt()
		r.userRuns("echo last", "\nlast\n")
		if got := r.read("reported"); got != "echo agent\necho user\necho approved\necho last\n" {
			t.Fatalf("it reported %q", got)
		}
	})
}

func TestBashWithoutALineEditor(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash")
	r.rc("set +o emacs")
	works(t, r.asOnLinux())
}

func TestQuestionAtStartupIsNotAnswered(t *testing.T) {
	questions := map[string]string{
		"bash": `read -n1 -p 'Update? ' a; echo "$a" >~/answer`,
		"zsh":  `read -k1 'a?Update? '; echo "$a" >~/answer`,
		"fish": `sh -c 'printf "Update? "; read a; echo "$a" >~/answer'`,
	}
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.rc(questions[r.shell])
		r.start().shows("Update?")
		r.Run("echo hi").Want(t, "state=busy")
		r.answer("n")
		r.ok("cat ~/answer", "n")
	})
}

func TestCommandsCannotRemoveTheHook(t *testing.T) {
	removals := map[string][]string{
		"bash": {"PS1='x$ '; PROMPT_COMMAND=:", "unset PROMPT_COMMAND PS0 PS2", "set -o vi", "source ~/.bashrc", "PROMPT_COMMAND=\n:"},
		"zsh":  {"precmd() { : }", "precmd_functions=(); preexec_functions=()", "unfunction precmd; precmd_functions=()", "bindkey -d", "bindkey -v"},
		"fish": {"function fish_prompt; printf 'x> '; end", "fish_vi_key_bindings"},
	}
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.start()
		for _, removal := range removals[r.shell] {
			r.Run(removal+"; echo gone; sh -c 'exit 4'").Want(t, "state=finished exit=4").WantText(t, "gone")
			works(t, r)
		}
	})
}

func TestRedirectedStderrKeepsTheStatus(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.ok("exec </dev/null >log; echo hidden", "")
		r.ok("cat log", "hidden")
		r.home.Write("quiet", "exec 2>errors\n")
		r.ok(". ./quiet", "")
		r.ok("echo shown >&2", "shown")
		r.ok("file=quiet; . ./$file", "") // which termbridge cannot read beforehand
		r.Run("echo out; (exit 3)").Want(t, "state=finished exit=3").WantText(t, "out")
	})
}

func TestHistoryExpansionIsTheUsersAlone(t *testing.T) {
	each(t, []string{"bash", "zsh"}, func(t *testing.T, r *rig) {
		r.start().atPrompt()
		r.userRuns("echo mine", "\nmine\n")
		r.atPrompt()
		r.ok("echo agent", "agent")
		r.userTypes("echo !$,too\r")
		r.shows("\nmine,too\n")
		r.atPrompt()
		r.ok(`echo "old !$"`, "old !$")
	})
}

func TestAliasHoldsFromTheNextLine(t *testing.T) {
	each(t, []string{"bash", "zsh"}, func(t *testing.T, r *rig) {
		r.start().ok("alias zz='echo aliased'\nzz", "aliased")
		for _, first := range []string{"alias yy=true", ": an alias here"} {
			r.leave(first + "\n" + r.sleeper() + "\ntouch later")
			r.interrupt()
			if r.wait().Want(t, "state=finished exit=130"); r.exists("later") {
				t.Fatal("the last line ran")
			}
		}
	})
}

func TestSuspendedJobIsNoSuccess(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.start().leave(r.sleeper())
		r.Call("send_control_character", args{"letter": "Z"})
		r.wait().Want(t, "state=finished exit=148")
		r.ok("true", "")
	})
}

func TestUserRemovesTheHook(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.ok("true", "")
		r.userTypes("unset PROMPT_COMMAND; echo un''set\r")
		r.shows("\nunset\n")
		r.atPrompt()
		works(t, r)
	})
}

func TestTracingShowsNoPlumbing(t *testing.T) {
	each(t, []string{"bash", "zsh"}, func(t *testing.T, r *rig) {
		r.start().Run("set -x")
		got := r.Run("echo hi").Want(t, "state=finished exit=0").Text
		if lacks(t, got, "__tb"); strings.Count(got, "\n") != 1 {
			t.Fatalf("got %q", got)
		}
	})
}

func TestUsersOwnCommandsAreAsBefore(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.rc("export PAGER=mine; export HISTFILE=~/history SAVEHIST=100 HISTSIZE=100")
		r.start("--history").ok("echo agent # as written", "agent")
		r.userTypes("sh -c 'echo \"<$PAGER:${GIT_PAGER-none}>\"'\r")
		r.shows("<mine:none>")
		if r.shell != "fish" {
			r.userTypes("echo bang !#:1\r")
			r.shows("\nbang bang\n")
		}
		r.atPrompt()
		history := r.Run(map[string]string{"bash": "history", "zsh": "fc -W; cat ~/history", "fish": "history"}[r.shell]).Text
		has(t, history, "echo agent # as written")
		lacks(t, history, "source", "__tb")
		lacks(t, r.text(), "__tb", "eval", "24;8")
	})
}

func TestInitNeedsNoSourceLine(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.rc("source " + r.home.Write("hook", r.cli("init", r.shell)))
		works(t, r.start())
		lacks(t, r.text(), "source", "has joined")
	})
}

func TestGitLogAndBackgroundJobsFinish(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.ok("git init -q; git config core.pager less; for i in $(seq 20); do git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m c$i; done", "")
		has(t, r.Run("git log").Want(t, "state=finished exit=0").Text, "c20", "c1")
		r.Run("sleep 20 &").Want(t, "state=finished exit=0")
		r.Run("kill %1").Want(t, "state=finished exit=0")
	})
}

//go:build unix

package e2e

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"termbridge/internal/shell"
	"termbridge/internal/test/testenv"
)

var promptOf = map[string]string{"bash": "$", "zsh": "%", "fish": "~>", "pwsh": "PS>"}

// unmarked returns what the user sees, without the marks around the agent's commands.
func (r *rig) unmarked() string {
	return endMarks.ReplaceAllString(startMarks.ReplaceAllString(r.text(), ""), "")
}

func (r *rig) showsExactly(want string) {
	r.t.Helper()
	testenv.Eventually(r.t, "exactly\n"+want, func() (string, bool) {
		text := r.unmarked()
		return text, text == want
	})
}

func TestContractFirstContactLeavesOneLine(t *testing.T) {
	eachPane(t, append([]string{"pwsh"}, hookedShells...), func(t *testing.T, r *rig) {
		r.start().userRuns("echo above", "\nabove\n")
		r.atPrompt()
		above, prompt := r.text(), promptOf[r.shell]
		r.ok("echo hi", "hi")
		r.showsExactly(above + " " + shell.Joined + "\n" + prompt + " echo hi\nhi\n" + prompt)
	})
}

// tmux saves a screen to its scrollback when that is erased from the top.
func TestTmuxFirstContactOnTheTopRow(t *testing.T) {
	t.Parallel()
	for _, name := range hookedShells {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "tmux", name).start()
			r.atPrompt()
			r.ok("echo hi", "hi")
			has(t, r.text(), shell.Joined)
			lacks(t, r.text(), "source", "contact.")
		})
	}
}

func TestSecondsLeaveOutTheWaitForApproval(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
		r.start("--confirm").offer("sleep 0.1").Want(t, "reason=approval")
		r.shows("sleep 0.1")
		approved := time.Now()
		r.userTypes("\r")
		res := r.wait().Want(t, "state=finished exit=0")
		const rounding = 0.01
		most := time.Since(approved).Seconds() + rounding
		if seconds, err := strconv.ParseFloat(res.Status["seconds"], 64); err != nil || seconds <= 0 || seconds > most {
			t.Fatalf("want at most %.2f seconds: %s", most, res.Raw)
		}
	})
}

func TestHistoryIsTheUsersAlone(t *testing.T) {
	settings := map[string]string{
		"bash": "HISTFILE=~/saved HISTCONTROL=erasedups; export HISTIGNORE=ls; PROMPT_COMMAND='history -a'",
		"zsh":  "HISTFILE=~/saved HISTSIZE=100 SAVEHIST=100; setopt share_history",
		"pwsh": "Set-PSReadLineOption -HistorySavePath ~/saved -PredictionSource None",
	}
	each(t, append([]string{"pwsh"}, hookedShells...), func(t *testing.T, r *rig) {
		r.rc(settings[r.shell])
		saved := map[bool]string{false: "saved", true: ".local/share/fish/fish_history"}[r.shell == "fish"]
		r.start().atPrompt()
		upGives := func(lines ...string) {
			t.Helper()
			r.atPrompt()
			for _, line := range lines {
				r.userTypes("\x1b[A")
				r.showsLast(promptOf[r.shell] + " " + line)
			}
			if r.shell == "fish" {
				r.userTypes("\x15") // Ctrl-C is a signal there, which fish may miss just after it has drawn the line
			} else {
				r.userTypes("\x03")
			}
			r.atPrompt()
		}
		for _, word := range []string{"first", "second"} {
			r.userRuns("echo "+word, "\n"+word+"\n")
			r.atPrompt()
		}
		r.ok("echo agent\necho agent", "agent\nagent")
		r.ok("echo first", "first")
		r.Call("send_keys", args{"text": "echo agent keys"})
		r.Call("send_keys", args{"keys": []string{"enter"}})
		r.wait()
		upGives("echo second", "echo first")

		plain := r.Client
		r.Client = r.serveWith("--confirm")
		r.offer("echo agent-approved").Want(t, "reason=approval")
		r.userRuns("", "\nagent-approved\n")
		r.wait()
		r.offer("echo agent-tall #"+strings.Repeat(" and wide", 400)).Want(t, "reason=approval")
		r.userRuns("", "\nagent-tall\n")
		r.wait()
		r.offer("echo ed").Want(t, "reason=approval")
		r.userRuns("ited", "\nedited\n")
		r.wait()
		r.Client = r.serveWith("--history")
		r.ok("echo kept", "kept")
		r.Client = plain
		r.Call("send_keys", args{"text": "echo fini"})
		r.userRuns("shed", "\nfinished\n")
		upGives("echo finished", "echo kept", "echo edited", "echo second")
		if r.shell == "bash" {
			r.userRuns("printenv HISTIGNORE; echo $HISTCONTROL", "\nls\nerasedups\n")
		}
		testenv.WaitFor(t, func() string { return r.read(saved) }, "echo finished")
		has(t, r.read(saved), "echo first", "echo second", "echo edited", "echo kept")
		lacks(t, r.read(saved), "agent", "contact", "_tb")
	})
}

// A hook may be loaded again, as after an upgrade, where PROMPT_COMMAND and PS0 hold another release's text.
func TestEarlierPromptCommandsAreReplaced(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
		r.rc(`PROMPT_COMMAND=$'{ __tb_prompt && :; } &>/dev/null\nmine=1\n{ __tb_strings ""; } 3>&2 &>/dev/null || __tb_tap_switch; too=1'
PS0='${__tb_noting:+$(:)}${__tb_begin[__tb_begun++]-}'; __tb_tap_switch() { :; }`)
		r.start().ok(`printf '%s\n' "$PROMPT_COMMAND" "$PS0" | grep -oE '__tb_(prompt|strings|begun)|mine|too' | xargs`, "__tb_prompt mine too __tb_strings __tb_begun")
		works(t, r)
	})
}

func TestHistoryWithoutTheKeyHasNoLineOfOurs(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
		r.useApplesBash()
		r.start().atPrompt()
		r.userRuns("echo mine", "\nmine\n")
		r.atPrompt()
		r.ok("true", "")
		r.ok("history | cut -c8-", "echo mine")
	})
}

func TestTracingLeavesTheScreenAsByHand(t *testing.T) {
	for option, want := range map[string]string{"x": "$ echo hand\n+ echo hand\nhand\n$ echo agent\n+ echo agent\nagent\n$", "v": "$ echo hand\necho hand\nhand\n$ echo agent\necho agent\nagent\n$"} {
		t.Run(option, func(t *testing.T) {
			each(t, bash, func(t *testing.T, r *rig) {
				r.rc("set -" + option)
				r.start().atPrompt()
				r.Run("false").Want(t, "exit=1")
				r.atPrompt()
				r.userRuns("false", "false\n")
				r.atPrompt()
				r.userRuns("echo hand", "\nhand\n")
				r.atPrompt()
				r.Run("echo agent")
				testenv.Eventually(t, want, func() (string, bool) { return r.unmarked(), strings.HasSuffix(r.unmarked(), want) })
				r.Run("set +" + option)
				has(t, r.Run("set -"+option+"; false; printf a%sc b").Want(t, "exit=0").Text, "abc")
				r.atPrompt()
				has(t, r.text(), "abc")
				lacks(t, r.text(), "_tb", "contact", "builtin", "/dev/null")
			})
		})
	}
}

// viModePlugin does to an Esc what zsh-vi-mode does: it takes all waiting keys with it, and gives them back garbled.
const viModePlugin = `
bindkey -v; KEYTIMEOUT=1
leave-insert() {
  local rest key
  while read -t 0.03 -k 1 key; do rest+=$key; done
  zle vi-cmd-mode
  [[ -z $rest ]] || zle -U -- "$(echo ${${${rest//\\s/ }// /\\s}//$'\n'/^J})"
}
zle -N leave-insert
bindkey -M viins '\e' leave-insert '^A' beginning-of-line '^?' backward-delete-char
drop-keys() { local key; while read -t 0.03 -k 1 key; do :; done }
zle -N drop-keys
bindkey -M vicmd '\e' drop-keys`

func TestPromptLeftInVisCommandMode(t *testing.T) {
	each(t, []string{"zsh"}, func(t *testing.T, r *rig) {
		r.rc(viModePlugin + "\nzle-line-init() { zle vi-cmd-mode }; zle -N zle-line-init")
		r.start().atPrompt()
		r.ok("echo one", "one")
		r.Call("send_keys", args{"text": "echo $((6*7))"})
		r.Call("send_keys", args{"keys": []string{"enter"}})
		r.shows("\n42\n")
	})
}

// A transient prompt is drawn again, shorter, when Enter is pressed.
func TestFirstContactKeepsTheRowAboveATransientPrompt(t *testing.T) {
	eachPane(t, []string{"fish"}, func(t *testing.T, r *rig) {
		r.rc(`function fish_prompt; set -q short; or string repeat -Nn 74 x; set -e short; printf '~> '; end
function shrink; set -g short; commandline -f repaint execute; end; bind \r shrink`)
		r.start().userRuns("echo above", "\nabove\n")
		r.showsLast("x~>")
		r.ok("true", "")
		has(t, r.text(), "\nabove\n", shell.Joined)
	})
}

func TestViModePlugin(t *testing.T) {
	each(t, []string{"zsh"}, func(t *testing.T, r *rig) {
		r.rc(viModePlugin)
		r.asOnAMac().atPrompt()
		if r.pane != nil {
			r.pane.AroundNextWrite("echo mi", "")
			r.Run("true").Want(t, "state=busy reason=typing")
			r.showsExactly("% " + shell.Joined + "\n% echo mi")
			r.userRuns("ne", "\nmine\n")
			r.atPrompt()
		}
		works(t, r)
	})
}

// outermostPreexec is as bash-preexec after 0.6: at each prompt it makes sure that its own commands come first and last.
const outermostPreexec = `
__bp_precmd_invoke_cmd() {
  __bp_last_ret_value=$?
  local each all=() IFS=$'\n'
  if [[ "${PROMPT_COMMAND[*]}" != '__bp_precmd_invoke_cmd "$_"'*__bp_interactive_mode ]]; then
    echo >>~/rewritten
    for each in ${PROMPT_COMMAND[*]}; do [[ $each == __bp_* ]] || all+=("$each"); done
    PROMPT_COMMAND=('__bp_precmd_invoke_cmd "$_"'$'\n'"${all[*]}" __bp_interactive_mode)
  fi
  for each in "${precmd_functions[@]}"; do "$each"; done
}
__bp_interactive_mode() { __bp_preexec_interactive_mode=on; }
theme() { echo theme; }
precmd_functions=(theme) PROMPT_COMMAND=($'__bp_precmd_invoke_cmd "$_"\n:' __bp_interactive_mode)`

func TestPromptCommandsStayInsideBashPreexecs(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
		r.rc(outermostPreexec)
		const size = `printf %s "${PROMPT_COMMAND[@]}" | wc -c`
		r.start().atPrompt()
		before := r.Run(size).Text
		works(t, r)
		if r.ok(size, before); r.exists("rewritten") {
			t.Fatal("it had to rewrite PROMPT_COMMAND")
		}
	})
}

func TestHooksMindASpaceUnderAnyOptions(t *testing.T) {
	options := map[string]string{
		"zsh":  "setopt sh_word_split glob_subst ksh_arrays rc_quotes no_unset no_clobber extended_glob",
		"bash": "set -u -o noclobber; shopt -s nullglob extglob; IFS=' /'",
	}
	each(t, []string{"bash", "zsh"}, func(t *testing.T, r *rig) {
		r.rc(options[r.shell])
		works(t, r.asOnAMac())
		r.atPrompt()
		r.userTypes("\x12echo")
		r.shows("search")
		r.userTypes("\x07")
		r.atPrompt()
		r.userRuns("echo mine", "\nmine\n")
		r.atPrompt()
		r.ok("ls -A ~/.library", "'Application Support'")
		if stray := regexp.MustCompile(`(?i)no such file|not set|unbound|ambiguous`).FindString(r.text()); stray != "" {
			t.Fatal(stray)
		}
	})
}

// The key arrives while readline still has the tty, so the tty does not erase it.
func TestKeyJustBehindTheUsersEnterIsTakenBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, "iterm", "bash")
	r.rc(`bind -x '"\C-t": read -t 0.3 <>~/never'; mkfifo ~/never`)
	r.start().ok("true", "")
	for _, ahead := range []string{"", "ahead"} {
		r.atPrompt()
		r.userTypes(`read -r a; printf '<%q>\n' "$a"`)
		r.showsLast(`"$a"`)
		r.pane.AroundNextWrite("\x14\r"+ahead, "")
		r.Run("touch agent").Want(t, "state=busy")
		r.userRuns("yes", "<"+ahead+"yes>")
	}
}

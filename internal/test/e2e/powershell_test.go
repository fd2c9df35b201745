//go:build unix

package e2e

import (
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

// PowerShell takes a second or two to start, so each of these tests does much in one session.

var pwsh = []string{"pwsh"}

func powerShellRig(t *testing.T) *rig {
	t.Parallel()
	return newRig(t, "pty", "pwsh")
}

func TestPowerShellCommands(t *testing.T) {
	each(t, pwsh, func(t *testing.T, r *rig) {
		r.start().atPrompt()
		runCases(t, r, "powershell.json", "pwsh", nil)
	})
}

func TestPowerShellErrors(t *testing.T) {
	r := powerShellRig(t).start()
	r.Run("sh -c 'exit 7'").Want(t, "exit=7")
	for command, complaint := range map[string]string{
		"Get-Item missing": "Cannot find path", "No-SuchCommand": "not recognized", "throw 'up'": "up",
		"1/0": "divide by zero", "Write-Error own": "own", "sh -c 'exit 7'; throw 'late'": "late",
	} {
		has(t, r.Run(command).Want(t, "state=finished exit=1").Text, complaint)
	}
	r.Run("'fine'\nif ($true) {").Want(t, "state=rejected").WantError(t, "line 2: Missing closing '}'")
	r.ok("$big = '"+strings.Repeat("x", 1<<20)+"'", "")
	r.ok("$big.Length", "1048576")
	r.Run("exit 3").Want(t, "state=closed exit=3")
}

func TestPowerShellKeepsTheProfile(t *testing.T) {
	r := powerShellRig(t)
	r.rc(`Set-StrictMode -Version Latest; Set-Alias hi Write-Output; function prompt { "mine $? $(Split-Path -Leaf $PWD)> " }`)
	r.start().ok("hi there", "there")
	if got := r.ok("$null = mkdir 'a b%;é'; cd 'a b%;é'", ""); got.Status["cwd"] != r.home.Dir+"/a b%;é" {
		t.Fatal(got.Raw)
	}
	r.shows("mine True a b%;é>")
	r.Run("sh -c 'exit 1'").Want(t, "exit=1")
	r.shows("mine False a b%;é>")
	r.ok("$Error.Count; @(Get-History).Count", "0\n0")
	r.userTypes("\"pager=$env:PAGER.\"\r")
	r.shows("\npager=.")
	lacks(t, r.text(), "__tb", "scriptblock")
}

func TestPowerShellWithStarship(t *testing.T) {
	r := powerShellRig(t)
	r.rc("& '" + testenv.Need(t, "starship") + "' init powershell --print-full-init | Out-String | Invoke-Expression")
	r.start().Run("sh -c 'echo out; exit 3'").Want(t, "state=finished exit=3").WantText(t, "out")
	r.ok("$LASTEXITCODE", "3")
	r.shows("❯")
}

func TestPowerShellCmdletsWaitAndAreInterrupted(t *testing.T) {
	r := powerShellRig(t).start()
	r.leave("'started'; Start-Sleep 100\nNew-Item later")
	r.Run("New-Item typed").Want(t, "state=busy reason=running")
	r.interrupt()
	r.wait().Want(t, "state=finished exit=130")
	r.ok("Test-Path typed, later", "False\nFalse")

	r.Run(`$name = Read-Host Name; "hi $name"`).Want(t, "exit=").WantText(t, "Name:")
	r.answer("you")
	has(t, r.wait().Want(t, "state=finished exit=0").Text, "hi you")
	if typed := r.answer("sh -c 'exit 4'"); typed.IsError {
		t.Fatal(typed.Raw)
	}
	r.wait().Want(t, "state=finished exit=4")
}

// A Ctrl-C that has ended a program may reach PowerShell itself only once that is making its prompt.
func TestPowerShellInterruptedInItsPrompt(t *testing.T) {
	each(t, pwsh, func(t *testing.T, r *rig) {
		r.start().atPrompt()
		for _, step := range []string{"__tb_status", "__tb_send_folder", "__tb_prompt"} {
			once := "$global:real = $function:" + step + "; function global:" + step + " { $function:global:" + step + " = $real; " +
				"[Diagnostics.Process]::Start('kill', \"-INT $PID\").WaitForExit(); Start-Sleep 100 }"
			got := r.Run(once+"; sh -c 'echo out; exit 130'").Want(t, "state=finished exit=130")
			if step != "__tb_prompt" { // there, PowerShell has drawn a prompt of its own before the hook can report
				got.WantText(t, "out")
			}
			r.ok("'next'", "next")
		}
	})
}

// On a loaded machine, Ctrl-C has ended the program some time before PowerShell learns of it.
func TestPowerShellStopsForALateInterrupt(t *testing.T) {
	r := powerShellRig(t).start()
	r.home.Write("interrupted", `(sleep 0.05; kill -INT $PPID) >/dev/null 2>&1 & echo started; kill -INT $$`)
	r.Run(`sh interrupted; [IO.File]::WriteAllText("$HOME/later", '')`).Want(t, "state=finished exit=130").WantText(t, "started")
	r.ok("sh -c 'exit 130'; $LASTEXITCODE; $global:LASTEXITCODE = $null; $Error.Count", "130\n0")
	if r.exists("later") {
		t.Fatal("the second statement ran")
	}
}

func TestPowerShellLeavesTheUserAlone(t *testing.T) {
	each(t, pwsh, func(t *testing.T, r *rig) {
		r.rc("if ($PSVersionTable.PSVersion -ge '7.3') { Set-PSReadLineOption -PredictionSource None }")
		r.start().atPrompt()
		for _, round := range []string{"first", "hooked"} { // in iTerm2 the first has no hook yet
			r.userTypes("'" + round + "' + '")
			r.shows("'" + round + "' + '")
			keepsOff(t, r)
			r.userTypes(" half'\r")
			r.shows("\n" + round + " half\n")
			r.atPrompt()
			r.ok("'mine'", "mine")
		}
		r.userTypes("6 * 7; Start-Sleep 100\r")
		r.shows("\n42")
		has(t, r.Run("touch agent").Want(t, "state=busy reason=running").Status["hint"], "user's job")
		r.userTypes("\x03")
		r.atPrompt()
		r.ok("Test-Path agent", "False")
	})
}

func TestPowerShellConfirm(t *testing.T) {
	r := powerShellRig(t).start("--confirm")
	r.atPrompt()
	r.offer("'asked'").Want(t, "state=waiting reason=approval")
	r.userTypes(" + ' and edited'\r")
	if got := r.wait().Want(t, "exit=0").WantText(t, "asked and edited"); got.Status["ran"] != "'asked' + ' and edited'" {
		t.Fatal(got.Raw)
	}
	r.offer("New-Item declined").Want(t, "reason=approval")
	r.userTypes("\x03")
	r.wait().Want(t, "state=rejected").WantError(t, "declined")
}

func TestPowerShellInsideBash(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").start()
	r.Call("run_command", args{"command": testenv.Need(t, "pwsh") + " -NoLogo", "until": "^PS>"})
	r.atPrompt()
	r.ok("1 + 2", "3")
	r.Run("exit 5").Want(t, "state=finished exit=5")
	r.ok("echo $((1 + 2))", "3")
}

func TestPowerShellWithoutItsLineEditorSaysSo(t *testing.T) {
	r := powerShellRig(t)
	r.rc("Remove-Module PSReadLine")
	r.start().Run("New-Item ran").WantError(t, "PSReadLine")
	if r.exists("ran") {
		t.Fatal("it ran")
	}
}

func TestPowerShellInit(t *testing.T) {
	t.Parallel()
	r := newRig(t, "iterm", "pwsh")
	if r.cli("init", "powershell") != r.cli("init", "pwsh") {
		t.Fatal("the two PowerShells have different hooks")
	}
	r.rc("& '" + testenv.Binary(t) + "' init pwsh | Out-String | Invoke-Expression")
	r.start().Run("sh -c 'echo out; exit 3'").Want(t, "state=finished exit=3").WantText(t, "out")
	lacks(t, r.text(), "scriptblock")
}

func TestPowerShellProjectCommands(t *testing.T) {
	r := powerShellRig(t)
	r.home.Write("my api/marker", "in api\n")
	r.home.Write(".venv/bin/python", "#!/bin/sh\necho in venv")
	r.start().ok("$env:MINE = 'kept'", "")
	words := []string{"a b", "$(echo no)", "it's", `"q"`, "%PATH%", "a^b", "a&b", "*", "", `a\`, "é", "@x", "1kb", "-a.b"}
	r.execute(`printf '[%s]'`, args{"args": words}).want(t, 0, "["+strings.Join(words, "][")+"]")
	options := args{"cwd": "my api", "env": args{"PORT": "8 0"}}
	r.execute(`cat marker && sh -c 'echo $PORT $MINE $0; exit 3'`, args{"args": []string{`"it's"`}, "options": options}).
		want(t, 3, "in api\n8 0 kept \"it's\"")
	r.execute("python", args{}).want(t, 0, "in venv")
	r.ok(`"${PWD}:${env:PORT}:$env:VIRTUAL_ENV"`, r.home.Dir+"::")
}

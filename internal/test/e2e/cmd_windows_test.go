package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"termbridge/internal/test/testenv"
)

func cmdRig(t *testing.T) *rig {
	t.Parallel()
	return newRig(t, "pty", "cmd")
}

// batch writes a batch file into the home. It must not turn echo off, which Wine's cmd never turns on again.
func (r *rig) batch(name string, lines ...string) {
	r.home.Write(name, strings.Join(lines, "\r\n")+"\r\n")
}

func TestCmdCommands(t *testing.T) {
	runCases(t, cmdRig(t).start(), "cmd.json", "cmd", nil)
}

func TestCmdStartsAtHomeForADesktopClient(t *testing.T) {
	r := cmdRig(t)
	server := r.home.Command("--shell", testenv.Shell(t, "cmd"))
	server.Dir = os.Getenv("SystemRoot") + `\System32`
	testenv.Connect(t, server).Run("cd").Want(t, "state=finished session=main").WantText(t, r.home.Dir)
}

func TestCmdErrors(t *testing.T) {
	r := cmdRig(t).start()
	has(t, r.Run("no-such-program").Want(t, "state=finished exit=9009").Text, "no-such-program")
	r.Run("cd no-such-folder").Want(t, "state=finished exit=1")
	r.Run("echo "+strings.Repeat("x", 20_000)).Want(t, "state=rejected").WantError(t, "put the text in a file")
	r.Run("exit 3").Want(t, "state=closed exit=3")
	r.ok("echo anew", "anew")
}

func TestCmdBatchFileThatEchoes(t *testing.T) {
	r := cmdRig(t)
	r.batch("loud.cmd", "echo first", "@%helper% await go", "echo last", "@exit /b 4")
	r.start().Call("run_command", args{"command": "loud", "until": "^first"}).Want(t, "state=running matched=true")
	r.Call("wait_for_terminal", args{"timeout_seconds": 0.6}).Want(t, "state=running")
	r.Run("echo no").Want(t, "state=busy reason=running")
	r.home.Write("go", "")
	has(t, r.wait().Want(t, "state=finished exit=4").Text, "\nlast")
}

func TestCmdLaterLinesOutliveTheServer(t *testing.T) {
	r := cmdRig(t).start()
	gate, open := r.gate("go")
	r.leave("echo started\n" + gate + "\necho two\nmkdir done")
	r.Stop()
	open()
	testenv.Eventually(t, "the last line", func() (string, bool) { return "", r.exists("done") })
	r.Client = r.serve()
	r.wait().Want(t, "state=finished exit=0").WantText(t, "two")
}

func TestCmdInsideCmd(t *testing.T) {
	r := cmdRig(t).start()
	// Wine's cmd does not inherit PROMPT, as Windows's does.
	r.Run(`cmd /k "prompt %PROMPT%& set INNER=1"`).Want(t, "state=finished").WantText(t, "")
	r.ok("echo %INNER%", "1")
}

func TestCmdBackgroundProgramIsNotInTheWay(t *testing.T) {
	r := cmdRig(t).start()
	deep := strings.Repeat(`wider-than-the-screen\`, 6) + "end"
	r.ok("mkdir "+deep, "")
	r.ok(`start "" /b %helper% await never`, "")
	if got := r.ok("cd "+deep, ""); got.Status["cwd"] != filepath.Join(r.home.Dir, deep) {
		t.Fatal(got.Raw)
	}
	r.ok("echo free", "free")
}

func TestCmdUserCanPutTheMarkBack(t *testing.T) {
	r := cmdRig(t).start()
	r.ok("cd .", "")
	r.atPrompt()
	r.userTypes("prompt own$G\r")
	r.shows("\nown>")
	r.Run("echo no").Want(t, "state=busy")
	r.userTypes("echo on & %tb%\r")
	r.wait()
	r.ok("echo back", "back")
}

func TestCmdQuestionIsPassedOn(t *testing.T) {
	r := cmdRig(t).start()
	for _, command := range []string{"%helper% ask", "set /p \"name=Name? \"\necho hi %name%"} {
		has(t, r.Run(command).Want(t, "state=running").WantText(t, "Name?").Status["hint"], "may be a prompt")
		r.answer("Zoë")
		has(t, r.wait().Want(t, "state=finished exit=0").Text, "hi Zoë")
	}
}

func TestCmdKeysAtThePrompt(t *testing.T) {
	r := cmdRig(t).start()
	r.answer("set /a 6*7& echo.")
	r.shows("\n42")
	r.atPrompt()
	has(t, r.Call("read_screen", nil).Want(t, "state=idle").Text, r.home.Dir+">")
	r.ok("echo next", "next")
}

func TestCmdLeavesTheUserAlone(t *testing.T) {
	r := cmdRig(t).start()
	r.ok("cd .", "")
	r.atPrompt()
	r.userTypes("echo half")
	r.shows("echo half")
	keepsOff(t, r)
	r.userTypes(" typed\r")
	r.shows("\nhalf typed\n")
	r.atPrompt()

	r.userTypes(r.sleeper() + "\r")
	r.shows("\nstarted")
	r.Run("mkdir agent").Want(t, "state=busy reason=running program=e2e.test")
	r.userTypes("\x03")
	r.atPrompt()
	r.ok("if exist agent echo ran", "")
}

func TestCmdConfirm(t *testing.T) {
	r := cmdRig(t).start("--confirm")
	r.atPrompt()
	r.offer("echo one\necho two").WantError(t, "one short line")
	r.offer("mkdir ran& echo approved").Want(t, "state=waiting reason=approval")
	r.Call("send_keys", args{"keys": []string{"enter"}}).WantError(t, "approve")
	if r.exists("ran") {
		t.Fatal("it ran unapproved")
	}
	r.userTypes("\r")
	r.wait().Want(t, "state=finished exit=0").WantText(t, "approved")
}

func TestCmdPause(t *testing.T) {
	r := cmdRig(t).start()
	r.ok("cd .", "")
	r.cli("pause")
	r.Run("mkdir agent").Want(t, "state=busy reason=paused")
	r.Call("send_keys", args{"text": "x"}).Want(t, "state=busy reason=paused")
	r.cli("resume")
	r.ok("if exist agent echo ran", "")
}

func TestCmdKillEndsEveryProcess(t *testing.T) {
	r := cmdRig(t).start()
	started := r.Run("%helper% orphan").Want(t, "state=finished exit=0")
	pid, _ := strconv.Atoi(started.Text)
	orphan, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		t.Fatal(started.Raw, err)
	}
	defer func() { _ = windows.CloseHandle(orphan) }()
	if event, _ := windows.WaitForSingleObject(orphan, 0); event == windows.WAIT_OBJECT_0 {
		t.Fatal("it ended too soon")
	}
	r.leave(r.sleeper())
	has(t, r.cli("list"), started.Status["session"], "e2e.test")
	r.cli("kill", started.Status["session"])
	if event, err := windows.WaitForSingleObject(orphan, uint32(testenv.Patience.Milliseconds())); event != windows.WAIT_OBJECT_0 {
		t.Fatal("it outlived its session", err)
	}
	r.wait().Want(t, "state=closed")
}

func TestCmdRunFromTheCommandLine(t *testing.T) {
	r := cmdRig(t)
	out, err := r.home.Command("run", "--shell", testenv.Shell(t, "cmd"), "echo café& cmd /c exit 3").Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 3 || string(out) != "café\n" {
		t.Fatalf("got %q and %v", out, err)
	}
	has(t, r.cli("log"), "echo café")
}

func TestCmdWatch(t *testing.T) {
	r := cmdRig(t).start()
	r.ok("cd .", "")
	watch := r.home.Command("watch")
	out, err := watch.StdoutPipe()
	if err != nil || watch.Start() != nil {
		t.Fatal("watch did not start", err)
	}
	defer func() { _, _ = watch.Process.Kill(), watch.Wait() }()
	line, _ := bufio.NewReader(out).ReadString('\n')
	page, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(line))
	if err != nil {
		t.Fatal(line, err)
	}
	defer func() { _ = page.Body.Close() }()
	body, _ := io.ReadAll(page.Body)
	has(t, string(body), "watch.mjs")
}

func TestCmdInstallAndDoctor(t *testing.T) {
	r := cmdRig(t)
	const config = `AppData\Roaming\Claude\claude_desktop_config.json`
	r.home.Write(config, `{"kept": true}`)
	r.cli("install")
	var got struct {
		Kept       bool
		MCPServers struct{ Termbridge struct{ Command string } }
	}
	if err := json.Unmarshal([]byte(r.read(config)), &got); err != nil || !got.Kept || filepath.Base(got.MCPServers.Termbridge.Command) != "termbridge.exe" {
		t.Fatal(r.read(config), err)
	}
	has(t, r.cli("doctor", "--shell", testenv.Shell(t, "cmd")), "windows/", "Claude Desktop", "cmd started and ran a command")
	r.cli("uninstall")
	lacks(t, r.read(config), "termbridge")
}

func TestCmdFilesMoveFromAppDataToTheProfile(t *testing.T) {
	r := cmdRig(t)
	r.home.Env = append(r.home.Env, "TERMBRIDGE_HOME=", "USERPROFILE="+r.home.Dir+`\Zoë & (co)`)
	r.home.Write(`AppData\Roaming\termbridge\project-commands.json`, `{"app": {"old": "echo kept"}}`)
	r.home.Write(`AppData\Local\Packages\Claude_x\LocalCache\Local\termbridge\log.jsonl`,
		`{"v":1,"time":"2026-01-01T00:00:00Z","tool":"send_keys","text":"typed before"}`+"\n")
	t.Cleanup(func() { r.cli("kill", "--all") })
	name := r.start().ok("echo one", "one").Status["session"]
	r.execute("echo two", args{}).want(t, 0, "two")
	has(t, r.cli("log"), "typed before", "echo one")
	has(t, r.read(`Zoë & (co)\.termbridge\project-commands.json`), "echo kept", "echo two")
	if !r.exists(`Zoë & (co)\.termbridge\state\sessions\`+name) || r.exists(`AppData\Roaming\termbridge`) {
		t.Fatal("the files are not all in the profile")
	}
}

var (
	awkward  = []string{"a b", `say "hi"`, "a^b", "a&b", "(c)|<d>", "", `dir\ x\`, "é"}
	percents = []string{"50%", "%PATH%", "5% of 10%"}
)

func TestCmdProjectArgumentsStayText(t *testing.T) {
	r := cmdRig(t)
	r.batch("npm.cmd", "@%helper% show %*")
	r.start()
	stayText := func(command string, words ...string) {
		r.execute(command, args{"args": words}).want(t, 7, filepath.Base(r.home.Dir)+"||["+strings.Join(words, "][")+"]")
	}
	stayText("%helper% show", append(awkward, percents...)...)
	stayText("npm", awkward...)
}

func TestCmdPercentStaysTextThroughABatchFile(t *testing.T) {
	if windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil {
		t.Skip("Wine's cmd expands a batch file's %* a second time, however it is quoted")
	}
	r := cmdRig(t)
	r.batch("npm.cmd", "@%helper% show %*")
	r.start().execute("npm", args{"args": percents}).want(t, 7, filepath.Base(r.home.Dir)+"||["+strings.Join(percents, "][")+"]")
}

func TestCmdProjectOptionsLastForOneCommand(t *testing.T) {
	r := cmdRig(t)
	r.home.Write(`my api\dist\app\old.js`, "")
	r.home.Write(`.venv\pyvenv.cfg`, "")
	r.batch(`.venv\Scripts\pytest.cmd`, "@echo in %VIRTUAL_ENV%")
	r.batch(`my api\show.cmd`, "@%helper% show %*")
	r.start()
	options := args{"cwd": r.home.Dir + `\my api`, "env": args{"PORT": "8&0"}}
	r.execute("show", args{"args": []string{"a b", "c&d"}, "options": options}).want(t, 7, "my api|8&0|[a b][c&d]")
	if e := r.execute("rm -rf dist/app", args{"options": options}).want(t, 0, ""); r.exists(`my api\dist\app`) {
		t.Fatal(e.raw)
	}
	r.execute("pytest", args{}).want(t, 0, "in "+r.home.Dir+`\.venv`)
	r.ok("echo %CD%& if defined PORT echo leaked", r.home.Dir)
}

func TestCmdScripts(t *testing.T) {
	r := cmdRig(t)
	r.home.Write("package.json", `{"name": "app", "scripts": {"test": "jest"}}`)
	r.batch("npm.cmd", "@%helper% show %*")
	r.start().Call("run_script", args{"name": "test", "args": []string{"a b", "c&d"}}).
		Want(t, "state=finished exit=7").WantText(t, filepath.Base(r.home.Dir)+"||[run][test][--][a b][c&d]")
}

// Wine has neither, so this runs only on Windows.
func TestPowerShellOnWindows(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"pwsh", "powershell"} {
		t.Run(shell, func(t *testing.T) {
			r := newRig(t, "pty", shell).start()
			r.ok("'naïve'\n1 + 2", "naïve\n3")
			r.Run("cmd /c exit 5").Want(t, "state=finished exit=5")
			r.Run("Get-Item missing").Want(t, "state=finished exit=1")
			r.Run("if ($true) {").Want(t, "state=rejected")
			r.leave("'started'; Start-Sleep 100")
			r.interrupt()
			r.wait().Want(t, "state=finished exit=130")
		})
	}
}

// Windows 10 drops the mark of a long folder. Wine's cmd cannot show a prompt so long, so the mark is spoilt instead.
func TestCmdFolderIsKnownWithoutItsMark(t *testing.T) {
	r := cmdRig(t).start()
	dir := filepath.Dir(r.home.Write(`папка\file`, ""))
	r.ok(`set "PROMPT=%PROMPT:T;;=T;not;%"`, "")
	if got := r.ok("cd папка", "").Status["cwd"]; got != dir {
		t.Errorf("cwd is %s, want %s", got, dir)
	}
	has(t, r.Run("set PROMPT").Text, "T;not;")
}

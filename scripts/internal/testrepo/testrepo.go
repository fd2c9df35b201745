// Package testrepo gives the tests of scripts/ a repository, and real shells to run a line in it.
package testrepo

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"termbridge/internal/shell"
	"termbridge/internal/test/testenv"
	"termbridge/scripts/internal/folder"
)

// Tree makes a repository with these files, and returns its folder.
func Tree(t *testing.T, content map[string]string) string {
	t.Helper()
	dir := folder.RealPath(t.TempDir())
	Put(t, dir, ".git/HEAD", "")
	for name, text := range content {
		Put(t, dir, name, text)
	}
	return dir
}

// Put writes a file, which can be run if it starts with #!.
func Put(t testing.TB, dir, name, text string) {
	t.Helper()
	path, mode := filepath.Join(dir, name), os.FileMode(0o600)
	if strings.HasPrefix(text, "#!") {
		mode = 0o700
	}
	Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(t, os.WriteFile(path, []byte(text), mode))
}

// Must ends the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError expects an error with this text in it.
func WantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

// UnixOnly skips the test on Windows.
func UnixOnly(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("this needs Unix's shells, paths or links")
	}
}

// RunIn has a real shell run a script in dir, with bin first on its PATH.
func RunIn(t *testing.T, kind shell.Kind, dir, bin, script string) (stdout, stderr string, exit int) {
	t.Helper()
	UnixOnly(t)
	command := map[shell.Kind][]string{
		shell.Bash: {"bash", "-c"}, shell.Zsh: {"zsh", "-fc"}, shell.POSIX: {"dash", "-c"}, shell.Fish: {"fish", "-Nc"},
		shell.PowerShell: {"pwsh", "-NoProfile", "-Command"},
	}[kind]
	cmd := exec.Command(testenv.Need(t, command[0]), append(command[1:], script)...)
	var out, errs bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &errs
	cmd.Env = []string{
		"HOME=" + t.TempDir(), "PATH=" + strings.TrimPrefix(bin+":", ":") + os.Getenv("PATH"), "LANG=" + testenv.Locale(),
		"npm_config_update_notifier=false", "YARN_ENABLE_TELEMETRY=0", "DO_NOT_TRACK=1", "POWERSHELL_TELEMETRY_OPTOUT=1",
		"NO_COLOR=1", "DENO_NO_UPDATE_CHECK=1", "PDM_CHECK_UPDATE=0", "UV_OFFLINE=1", "COMPOSER_ALLOW_SUPERUSER=1",
		"COMPOSER_DISABLE_NETWORK=1", "MISE_OFFLINE=1", "MISE_TRUSTED_CONFIG_PATHS=" + dir,
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// AwkwardArgs are words that a shell would change.
var AwkwardArgs = []string{"$(touch pwned)", "`id`", "", "it's", `"q"`, "a  b", "*", "!!", "~", "; id", `a\`, "%PATH%", "é", "a\nb", "--", "-x.y"}

// Bracketed writes args as printf '[%s]' does.
func Bracketed(args []string) string { return "[" + strings.Join(args, "][") + "]" }

// ManagerBin returns the folder to put first on PATH for a Node.js package manager.
func ManagerBin(t *testing.T, manager string) string {
	t.Helper()
	testenv.Need(t, "npm")
	bin := filepath.Join(testenv.Root(), ".cache", "managers", manager, "node_modules", ".bin")
	if manager != "npm" && !folder.Exists(bin) {
		testenv.Lacks(t, manager+" (from .ci/package-managers)")
	}
	return bin
}

// ManagerMarks are the files that make a project one manager's.
var ManagerMarks = map[string]map[string]string{
	"npm":   {},
	"pnpm":  {"pnpm-workspace.yaml": "packages: [p/*]"},
	"yarn":  {"yarn.lock": "# yarn lockfile v1\n"},
	"berry": {"yarn.lock": "", ".yarnrc.yml": "enableNetwork: false\n"},
	"bun":   {"bun.lock": ""},
}

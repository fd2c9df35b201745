package scripts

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
)

type files = map[string]string

// tree makes a repository with these files, and returns its folder.
func tree(t *testing.T, content files) string {
	t.Helper()
	dir := realPath(t.TempDir())
	put(t, dir, ".git/HEAD", "")
	for name, text := range content {
		put(t, dir, name, text)
	}
	return dir
}

func put(t testing.TB, dir, name, text string) {
	t.Helper()
	path, mode := filepath.Join(dir, name), os.FileMode(0o600)
	if strings.HasPrefix(text, "#!") {
		mode = 0o700
	}
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), mode))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func unixOnly(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("this needs Unix's shells, paths or links")
	}
}

// runIn has a real shell run a script in dir, with bin first on its PATH.
func runIn(t *testing.T, kind shell.Kind, dir, bin, script string) (stdout, stderr string, exit int) {
	t.Helper()
	unixOnly(t)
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

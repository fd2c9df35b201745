//go:build packages && unix

// These tests install what `make dist` builds for this machine. Run them with `make test-packages`.

package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"termbridge/internal/cli/install"
	"termbridge/internal/test/testenv"
)

// testVersion is not the source's, so that a package that missed it stands out.
const testVersion = "9.8.7-test"

var (
	host    = target{runtime.GOOS, runtime.GOARCH}
	distDir string
	// Not testenv.Root, which -trimpath misleads.
	checkout, _ = filepath.Abs("..")
)

func TestMain(m *testing.M) {
	var err error
	if distDir, err = os.MkdirTemp("", "dist"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(distDir) }()
	dist := exec.Command("make", "-C", checkout, "dist", "DIST_DIR="+distDir, "DIST_TARGETS="+host.String(), "DIST_VERSION="+testVersion)
	if out, err := dist.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("make dist: %v\n%s", err, out))
	}
	// The temporary homes end their sessions with this binary, which saves building another.
	if out, err := exec.Command("tar", "-C", distDir, "-xzf", hostArchive(), name).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("tar: %v\n%s", err, out))
	}
	if err := os.Setenv("TERMBRIDGE_TEST_BINARY", filepath.Join(distDir, name)); err != nil {
		panic(err)
	}
	m.Run()
}

func hostArchive() string {
	return filepath.Join(distDir, fmt.Sprintf("termbridge_%s_%s_%s.tar.gz", testVersion, host.os, host.arch))
}

type user struct {
	*testenv.Home
	t *testing.T
}

func newUser(t *testing.T) user {
	t.Parallel()
	h := testenv.NewHome(t)
	h.Env = append(h.Env, "TERMBRIDGE_BACKEND=pty", "npm_config_offline=true", "npm_config_update_notifier=false")
	return user{h, t}
}

func (u user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(testenv.Need(u.t, program), args...)
	cmd.Dir, cmd.Env = u.Dir, u.Env
	return cmd
}

func (u user) must(cmd *exec.Cmd) string {
	u.t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

func (u user) check(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

// runThrough starts a server and runs a command through it.
func (u user) runThrough(server *exec.Cmd) {
	u.t.Helper()
	testenv.Connect(u.t, server).Run("echo é$((6*7))").Want(u.t, "state=finished exit=0").WantText(u.t, "é42")
}

func (u user) wantVersion(cmd *exec.Cmd) {
	u.t.Helper()
	if out := u.must(cmd); !strings.Contains(out, testVersion) {
		u.t.Errorf("version: %s", out)
	}
}

func TestChecksums(t *testing.T) {
	u := newUser(t)
	sums := u.command("shasum", "-a", "256", "-c", checksumsName)
	sums.Dir = distDir
	if out := u.must(sums); strings.Count(out, ": OK") != 6 {
		t.Errorf("want an archive, two tarballs, two bundles and server.json:\n%s", out)
	}
}

func TestArchive(t *testing.T) {
	u := newUser(t)
	u.must(u.command("tar", "-xzf", hostArchive()))
	binary := filepath.Join(u.Dir, name)
	u.wantVersion(u.command(binary, "version"))
	u.runThrough(u.command(binary))
	u.wantLicences(u.Dir)
}

func (u user) wantLicences(dir string) {
	u.t.Helper()
	for name, parts := range map[string][]string{
		"LICENSE":   {ownLicence},
		noticesName: {"==== Go ====", "mark3labs/mcp-go ===="},
	} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		u.check(err)
		for _, part := range parts {
			if !bytes.Contains(text, []byte(part)) {
				u.t.Errorf("%s in %s lacks %q", name, dir, part)
			}
		}
	}
}

func TestMakeInstallOutlivesTheClone(t *testing.T) {
	u := newUser(t)
	clone, prefix := filepath.Join(u.Dir, "clone"), filepath.Join(u.Dir, "my prefix")
	// In the real home, where Go's caches are.
	u.must(exec.Command("git", "clone", "--quiet", "--depth=1", "file://"+checkout, clone))
	u.must(exec.Command("make", "-C", clone, "install", "PREFIX="+prefix))
	u.check(os.RemoveAll(clone))
	u.runThrough(u.command(filepath.Join(prefix, "bin", name)))
	u.must(u.command("bash", "-n", filepath.Join(prefix, "share/bash-completion/completions", name)))
}

func npmTarballs() (launcher, platform string) {
	return filepath.Join(distDir, name+"-"+testVersion+".tgz"), filepath.Join(distDir, host.npmName()+"-"+testVersion+".tgz")
}

func (u user) npmInstall(tarballs ...string) (launcher string) {
	u.t.Helper()
	u.Write("package.json", "{}")
	u.must(u.command("npm", append([]string{"install", "--ignore-scripts", "--no-audit"}, tarballs...)...))
	return filepath.Join(u.Dir, "node_modules/.bin", name)
}

func TestNPM(t *testing.T) {
	u := newUser(t)
	launcher := u.npmInstall(npmTarballs())
	u.wantVersion(u.command(launcher, "version"))
	u.runThrough(u.command(launcher))
	u.wantLicences(filepath.Join(u.Dir, "node_modules", host.npmName()))
	if exit, ok := errors.AsType[*exec.ExitError](u.command(launcher, "run", "sh -c 'exit 7'").Run()); !ok || exit.ExitCode() != 7 {
		t.Errorf("want status 7, got %v", exit)
	}
}

func TestNPMWithoutItsPlatform(t *testing.T) {
	u := newUser(t)
	tarball, _ := npmTarballs()
	if out, err := u.command(u.npmInstall(tarball)).CombinedOutput(); err == nil || !bytes.Contains(out, []byte(host.npmName())) {
		t.Errorf("%v: %s", err, out)
	}
}

func TestNPMLauncherPassesSignals(t *testing.T) {
	u := newUser(t)
	launcher := u.npmInstall(npmTarballs())
	for _, c := range []struct {
		trap   string
		signal syscall.Signal
		want   string
	}{
		{"trap 'exit 41' INT", syscall.SIGINT, "exit status 41"},
		{"trap 'exit 42' TERM", syscall.SIGTERM, "exit status 42"},
		{"", syscall.SIGHUP, "signal: hangup"},
	} {
		u.Write("node_modules/"+host.npmName()+"/bin/"+name, "#!/bin/sh\n"+c.trap+"\necho ready\nwhile :; do sleep 0.05; done\n")
		cmd := u.command(launcher)
		stdout, err := cmd.StdoutPipe()
		u.check(errors.Join(err, cmd.Start()))
		_, err = bufio.NewReader(stdout).ReadString('\n')
		u.check(errors.Join(err, cmd.Process.Signal(c.signal)))
		if err := cmd.Wait(); fmt.Sprint(err) != c.want {
			t.Errorf("%v: got %v, want %s", c.signal, err, c.want)
		}
	}
}

func TestNpxInstallOutlivesTheCache(t *testing.T) {
	u := newUser(t)
	launcher, platform := npmTarballs()
	u.must(u.command("npx", "--yes", "--package", launcher, "--package", platform, name, "install", "cursor", "--backend", "pty"))
	u.check(os.RemoveAll(filepath.Join(u.Dir, ".npm")))

	cursor, err := install.FindClient("cursor")
	u.check(err)
	config, err := cursor.Read(filepath.Join(u.Dir, ".cursor/mcp.json"))
	u.check(err)
	entry := config.Ours[name]
	server := exec.Command(entry.Command, entry.Args...)
	server.Dir = "/"
	server.Env = []string{"HOME=" + u.Dir, "PATH=/usr/bin:/bin", "TERMBRIDGE_HOME=" + entry.Env["TERMBRIDGE_HOME"]}
	u.runThrough(server)
}

// unpack extracts a bundle without its file modes, as Claude Desktop has been seen to.
func (u user) unpack(bundle string) (dir string, m manifest) {
	u.t.Helper()
	zipped, err := zip.OpenReader(filepath.Join(distDir, bundle))
	u.check(err)
	defer func() { u.check(zipped.Close()) }()
	var files []file
	for _, member := range zipped.File {
		data, err := fs.ReadFile(zipped, member.Name)
		u.check(errors.Join(err, os.Chmod(u.Write("my bundle/"+member.Name, string(data)), 0o600)))
		files = append(files, file{name: member.Name, data: data})
	}
	dir = filepath.Join(u.Dir, "my bundle")
	u.wantLicences(dir)
	u.must(u.command("mcpb", "validate", filepath.Join(dir, "manifest.json")))
	return dir, decode[manifest](u.t, files, "manifest.json")
}

// hosted returns a bundle's server. Settings that are not given stay as literal text.
func (u user) hosted(dir string, m manifest, given map[string]string) *exec.Cmd {
	pairs := []string{"${__dirname}", dir}
	for key, value := range given {
		pairs = append(pairs, "${user_config."+key+"}", value)
	}
	expand := strings.NewReplacer(pairs...).Replace
	cmd := u.command(m.Server.MCPConfig.Command)
	cmd.Dir = "/"
	for _, arg := range m.Server.MCPConfig.Args {
		cmd.Args = append(cmd.Args, expand(arg))
	}
	for name, value := range m.Server.MCPConfig.Env {
		cmd.Env = append(cmd.Env, name+"="+expand(value))
	}
	return cmd
}

func TestDesktopBundle(t *testing.T) {
	u := newUser(t)
	u.Write("package.json", `{"type": "module", "scripts": {"greet": "echo hello"}}`)
	dir, m := u.unpack("termbridge-" + testVersion + ".mcpb")
	given := map[string]string{}
	for key, s := range m.UserConfig {
		given[key] = fmt.Sprint(s.Default)
	}
	given["backend"] = "pty"
	u.runThrough(u.hosted(dir, m, given))

	given["package"], given["tools"] = u.Dir, "scripts"
	client := testenv.Connect(t, u.hosted(dir, m, given))
	if res := client.Call("greet", nil).Want(t, "state=finished exit=0"); !strings.Contains(res.Text, "hello") {
		t.Errorf("the package's script: %s", res.Raw)
	}
	if res, err := client.Try(t.Context(), "run_command", testenv.Args{"command": "true"}); err == nil && !res.IsError {
		t.Error("the tools setting was ignored")
	}
}

func TestSmitheryBundle(t *testing.T) {
	u := newUser(t)
	dir, m := u.unpack("termbridge-smithery-" + testVersion + ".mcpb")
	u.runThrough(u.hosted(dir, m, map[string]string{"backend": "pty"}))
}

func TestSettingsAreFlagsWithTheirDefaults(t *testing.T) {
	u := newUser(t)
	help := u.must(u.Command("--help"))
	for _, s := range settings {
		line := regexp.MustCompile(`(?m)^ +--` + strings.ReplaceAll(s.key, "_", "-") + ` .*`).FindString(help)
		if text, _ := s.Default.(string); line == "" || !strings.Contains(line, text) {
			t.Errorf("%s, default %v, does not fit %q", s.key, s.Default, line)
		}
	}
}

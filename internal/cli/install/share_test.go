//go:build unix

package install

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/cli/share"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
)

func sharingIn(t *testing.T, system string, files map[string]string, env map[string]string) Sharing {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o640); err != nil {
			t.Fatal(err)
		}
	}
	getenv := func(name string) string { return strings.ReplaceAll(env[name], "~", dir) }
	return Sharing{User: User{OS: system, Home: dir, Getenv: getenv}, Dirs: home.Under(t.TempDir()), Out: io.Discard}
}

func TestShareGoesIntoTheFirstFiles(t *testing.T) {
	zdotdir := map[string]string{"ZDOTDIR": "~/z"}
	for _, c := range []struct {
		kind       shell.Kind
		system     string
		files, env map[string]string
		want       string
	}{
		{shell.Bash, "linux", nil, nil, ".bashrc"},
		{shell.Bash, "linux", map[string]string{".profile": ""}, nil, ".bashrc .profile"},
		{shell.Bash, "darwin", nil, nil, ".bashrc .bash_profile"},
		{shell.Bash, "darwin", map[string]string{".profile": "", ".bash_login": ""}, nil, ".bashrc .bash_login"},
		{shell.Zsh, "darwin", nil, nil, ".zshenv"},
		{shell.Zsh, "darwin", nil, zdotdir, "z/.zshenv"},
		{shell.Zsh, "darwin", map[string]string{".zshenv": "export ZDOTDIR=~/z"}, zdotdir, ".zshenv"},
		{shell.Fish, "darwin", nil, nil, ".config/fish/conf.d/00-termbridge.fish"},
	} {
		s := sharingIn(t, c.system, c.files, c.env)
		if got := strings.ReplaceAll(strings.Join(s.firstFiles(c.kind), " "), s.User.Home+"/", ""); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestShareLeavesTheRestOfAFileAsItWas(t *testing.T) {
	for _, old := range []string{"a=1\n", "no newline", "a=1\r\nb=2\r\n", "\ufeffa=1\n", "# caf\xe9\n", "#!/bin/zsh\na=1\n", "\n\n"} {
		s := sharingIn(t, "linux", map[string]string{"dotfile": old}, map[string]string{"SHELL": "/bin/zsh"})
		target, link := filepath.Join(s.User.Home, "dotfile"), filepath.Join(s.User.Home, ".zshenv")
		read := func(path string) string {
			text, _ := os.ReadFile(path)
			return string(text)
		}
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if err := s.Install(); err != nil {
				t.Fatal(err)
			}
		}
		lines := slices.Collect(strings.Lines(read(target)))
		if at := slices.IndexFunc(lines, share.IsLine); at != strings.Count(old, "#!") || strings.Join(slices.Delete(lines, at, at+1), "") != old {
			t.Errorf("%q became %q", old, read(target))
		}
		if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o640 || read(link+backupSuffix) != old {
			t.Errorf("%q: its mode or its backup is wrong (%v)", old, err)
		}
		if err := s.Uninstall(); err != nil || read(link) != old {
			t.Errorf("%q came back as %q (%v)", old, read(link), err)
		}
	}
}

func TestShareRefusals(t *testing.T) {
	s := sharingIn(t, "linux", map[string]string{".zshenv": "\xff\xfea\x00"}, map[string]string{"SHELL": "/bin/nu"})
	if err := s.Install(); err == nil || !strings.Contains(err.Error(), "termbridge shell") {
		t.Errorf("for nushell: %v", err)
	}
	s.Shell = "zsh"
	if err := s.Install(); err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("for UTF-16: %v", err)
	}
}

// An empty .bash_profile would hide a .profile that the user writes later.
func TestUnshareRemovesItsOwnFilesFromALinkedHome(t *testing.T) {
	s := sharingIn(t, "darwin", nil, map[string]string{"SHELL": "/bin/bash"})
	link := filepath.Join(t.TempDir(), "home")
	if err := os.Symlink(s.User.Home, link); err != nil {
		t.Fatal(err)
	}
	s.User.Home = link
	profile := filepath.Join(link, ".bash_profile")
	if err := s.Install(); err != nil || !exists(profile) {
		t.Fatalf("install made no .bash_profile (%v)", err)
	}
	if err := s.Uninstall(); err != nil || exists(profile) {
		t.Errorf("uninstall left an empty .bash_profile (%v)", err)
	}
}

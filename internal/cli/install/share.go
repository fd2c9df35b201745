package install

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"termbridge/internal/cli/share"
	"termbridge/internal/files/home"
	"termbridge/internal/files/jsonfile"
	"termbridge/internal/files/textfile"
	"termbridge/internal/shell"
	"termbridge/internal/sys/ptyproc"
)

// fishFile sorts first in conf.d, which fish reads before config.fish.
const fishFile = "00-termbridge.fish"

// Sharing edits one user's startup files, so that each new terminal is a shared session.
type Sharing struct {
	User      User
	Dirs      home.Dirs
	Shell     string // default: the login shell
	PrintOnly bool   // show the line, and edit nothing
	Out       io.Writer
}

// Install puts the line first in the first file that the shell reads, so that no file runs twice.
func (s Sharing) Install() error {
	name := cmp.Or(s.Shell, s.User.Getenv("SHELL"), ptyproc.LoginShell())
	kind := shell.KindOf(name)
	if !kind.Relaunches() || s.User.OS == "windows" {
		return fmt.Errorf("--share is for bash, zsh and fish on macOS and Linux, and your shell is %s; "+
			"name one with --shell, or set your terminal to start `termbridge shell`", filepath.Base(name))
	}
	line, err := s.line(kind)
	if err != nil {
		return err
	}
	if s.PrintOnly {
		_, err := fmt.Fprintln(s.Out, line)
		return err
	}
	for _, path := range s.firstFiles(kind) {
		changed, err := s.edit(path, line, "Added a line to %s")
		if err != nil {
			return fmt.Errorf("%w\nThe file was left as it is. To add the line yourself, at its top: install --share --print shows it", err)
		}
		if !changed {
			s.say("The line is already in %s, which is unchanged.", path)
		}
	}
	s.say("\nEach new %s terminal is now a shared session. To undo that: termbridge uninstall --share", kind)
	return nil
}

// line stores the startup code, and returns the line that reads it.
func (s Sharing) line(kind shell.Kind) (string, error) {
	p, err := findProgram(s.User, s.Dirs)
	if err != nil {
		return "", err
	}
	if p.lifetime != lasting {
		if _, err := p.keep(); err != nil {
			return "", err
		}
		p.path = p.copy
	}
	code, err := share.Code(kind, p.path, s.Dirs)
	if err != nil {
		return "", err
	}
	path := filepath.Join(s.Dirs.State, "share."+string(kind))
	if err := writeFile(path, []byte(code), 0o600); err != nil {
		return "", fmt.Errorf("%w; set TERMBRIDGE_HOME to a folder that you can write to", err)
	}
	return share.Line(kind, path), nil
}

// Uninstall takes the line out of every shell's files, since the login shell may have changed.
func (s Sharing) Uninstall() error {
	var removed bool
	for _, path := range s.allFiles() {
		changed, err := s.edit(path, "", "Removed the line from %s")
		if err != nil {
			return fmt.Errorf("%w\nThe file was left as it is. Remove the line that names termbridge yourself", err)
		}
		removed = removed || changed
	}
	if !removed {
		s.say("No startup file has the line that install --share writes, so none was changed.")
		return nil
	}
	s.say("\nNew terminals are no longer shared. Those that are open stay so until they close.")
	return nil
}

// firstFiles returns the file that a shell reads first, for each way in which a terminal may start it.
func (s Sharing) firstFiles(kind shell.Kind) []string {
	switch kind {
	case shell.Fish:
		return []string{s.fishFile()}
	case shell.Zsh:
		// A ZDOTDIR that ~/.zshenv sets comes too late to change which .zshenv is read.
		usual := filepath.Join(s.User.Home, ".zshenv")
		if text, _ := textfile.ReadBytes(usual); bytes.Contains(text, []byte("ZDOTDIR")) {
			return []string{usual}
		}
		return onePath(cmp.Or(s.User.Getenv("ZDOTDIR"), s.User.Home), ".zshenv")
	}
	rc, profiles := filepath.Join(s.User.Home, ".bashrc"), s.bashProfiles()
	if first := slices.IndexFunc(profiles, exists); first >= 0 {
		return []string{rc, profiles[first]}
	}
	if s.User.OS == "darwin" { // where terminals start login shells
		return []string{rc, profiles[0]}
	}
	return []string{rc}
}

func (s Sharing) bashProfiles() []string {
	return slices.Concat(onePath(s.User.Home, ".bash_profile"), onePath(s.User.Home, ".bash_login"), onePath(s.User.Home, ".profile"))
}

func (s Sharing) fishFile() string {
	return filepath.Join(cmp.Or(s.User.Getenv("XDG_CONFIG_HOME"), filepath.Join(s.User.Home, ".config")), "fish", "conf.d", fishFile)
}

func (s Sharing) allFiles() []string {
	zshDir := cmp.Or(s.User.Getenv("ZDOTDIR"), s.User.Home)
	return append(s.bashProfiles(), s.fishFile(), filepath.Join(s.User.Home, ".bashrc"), filepath.Join(s.User.Home, ".zshenv"),
		filepath.Join(zshDir, ".zshenv"), filepath.Join(zshDir, ".zshrc"))
}

// edit makes line the only one of ours in a file, or with an empty line leaves none.
// report is what to say of a change: a format, which is given the path.
func (s Sharing) edit(path, line, report string) (changed bool, err error) {
	old, err := textfile.ReadBytes(path)
	if err != nil && !isMissing(err) {
		return false, err
	}
	text := withFirstLine(old, line)
	if bytes.Equal(text, old) {
		return false, nil
	}
	if bytes.ContainsRune(old, 0) {
		return false, fmt.Errorf("%s has NUL bytes, so your shell cannot read it either; save it as UTF-8", path)
	}
	target, err := jsonfile.Target(path) // dotfiles are often links into a repository
	if err != nil {
		return false, err
	}
	backup, err := backUp(path, old)
	if err != nil {
		return false, err
	}
	if len(text) == 0 && !isLink(path) {
		err = os.Remove(path) // an empty .bash_profile would hide .profile
	} else {
		err = writeFile(target, text, 0)
	}
	if err != nil {
		return false, err
	}
	s.say(report, path)
	if backup != "" {
		s.say("The file as it was: %s", backup)
	}
	return true, nil
}

// isLink reports whether the file itself is a symbolic link, whatever the folders above it are.
func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// withFirstLine drops our lines from a startup file and, unless line is empty, puts that at the top.
// It goes below a #! line, by which editors know the language.
func withFirstLine(file []byte, line string) []byte {
	lines := slices.DeleteFunc(slices.Collect(bytes.Lines(file)), func(l []byte) bool { return share.IsLine(string(l)) })
	if line == "" {
		return bytes.Join(lines, nil)
	}
	top := 0
	if len(lines) > 0 && bytes.HasPrefix(lines[0], []byte("#!")) && bytes.HasSuffix(lines[0], []byte("\n")) {
		top = 1
	}
	return bytes.Join(slices.Insert(lines, top, []byte(line+"\n")), nil)
}

func (s Sharing) say(format string, args ...any) {
	_, _ = fmt.Fprintf(s.Out, format+"\n", args...) // the edit stands whether or not anyone reads of it
}

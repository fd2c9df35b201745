package install

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"termbridge/internal/files/home"
	"termbridge/internal/shell"
)

const executableMode = 0o700

// A lifetime is how long a program can be expected to stay where it is, longest first.
type lifetime int

const (
	lasting   lifetime = iota
	temporary          // until someone clears a temporary or download folder
	toolCache          // it belongs to npx, go run or the like, which drop it when they please
)

func lifetimeOf(path string, u User) lifetime {
	// Whatever folder the home is in lasts as long as the configs do.
	rest, inHome := cutFolder(path, u.Home)
	folders := strings.Split(filepath.ToSlash(filepath.Dir(rest)), "/")
	for _, name := range folders {
		if name == "node_modules" || name == "_npx" || strings.HasPrefix(name, "go-build") {
			return toolCache
		}
	}
	if _, cached := cutFolder(path, u.Getenv("GOCACHE")); cached {
		return toolCache
	}
	getsCleared := func(name string) bool {
		return slices.Contains([]string{"downloads", ".cache", "caches", "tmp", "temp"}, strings.ToLower(name))
	}
	if inHome && slices.ContainsFunc(folders, getsCleared) {
		return temporary
	}
	for _, dir := range []string{os.TempDir(), "/tmp", "/var/tmp"} {
		if _, inTemp := cutFolder(path, dir); inTemp && !inHome {
			return temporary
		}
	}
	return lasting
}

// cutFolder returns the part of a path below dir, or else all of it. The path has no symlinks.
func cutFolder(path, dir string) (rest string, found bool) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return path, false
	}
	if rest, err = filepath.Rel(dir, path); err != nil || !filepath.IsLocal(rest) {
		return path, false
	}
	return rest, true
}

// A program is the running binary, and where a copy of it would be kept.
type program struct {
	path, copy string
	lifetime   lifetime
}

func findProgram(u User, dirs home.Dirs) (program, error) {
	path, err := os.Executable()
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return program{}, fmt.Errorf("cannot tell where this program is: %w", err)
	}
	p := program{path: path, copy: filepath.Join(dirs.State, "bin", "termbridge"), lifetime: lifetimeOf(path, u)}
	if runtime.GOOS == "windows" {
		p.copy += ".exe"
	}
	if sameFile(path, p.copy) {
		p.path, p.lifetime = p.copy, lasting
	} else if p.lifetime == lasting {
		p.path = preferLink(path, u)
	}
	return p, nil
}

// preferLink returns the termbridge on PATH if that is this program and will last, and otherwise path.
// A package manager's link outlives the versioned folder that it points into.
func preferLink(path string, u User) string {
	link, err := exec.LookPath("termbridge")
	if err != nil || !sameFile(path, link) {
		return path
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(link))
	if err != nil || lifetimeOf(filepath.Join(dir, "termbridge"), u) != lasting {
		return path
	}
	return link
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// keep brings the copy up to date, and says whether it had to.
func (p program) keep() (copied bool, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot keep a copy of this program: %w; move it to a folder that lasts, or set TERMBRIDGE_HOME", err)
		}
	}()
	binary, err := os.ReadFile(p.path)
	if err != nil {
		return false, err
	}
	if kept, err := os.ReadFile(p.copy); err == nil && bytes.Equal(kept, binary) {
		return false, os.Chmod(p.copy, executableMode)
	}
	if runtime.GOOS == "windows" {
		// A running program cannot be replaced there, but it can be renamed. The write reports any failure.
		_ = os.Rename(p.copy, p.copy+".old")
	}
	return true, writeFile(p.copy, binary, executableMode)
}

// invocation returns the shortest way for the user to run a program in their shell.
func invocation(u User, path string) string {
	if found, err := exec.LookPath("termbridge"); err == nil && sameFile(found, path) {
		return "termbridge"
	}
	if u.OS != "windows" {
		return shell.Quote(shell.Bash, path)
	}
	if quoted := shell.Quote(shell.PowerShell, path); quoted != path {
		return "& " + quoted
	}
	return path
}

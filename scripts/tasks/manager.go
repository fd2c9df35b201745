package tasks

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termbridge/internal/files/jsonfile"
	"termbridge/internal/shell"
	"termbridge/scripts/internal/folder"
)

// A Manager is a Node.js package manager.
type Manager string

const (
	Npm       Manager = "npm"
	Pnpm      Manager = "pnpm"
	Yarn      Manager = "yarn"
	YarnBerry Manager = "berry" // yarn 2 and later
	Bun       Manager = "bun"
)

// Program returns the manager's command.
func (m Manager) Program() string {
	if m == YarnBerry {
		return string(Yarn)
	}
	return string(m)
}

// ManagerFor returns the manager that the nearest folder declares or has a lockfile of.
func ManagerFor(dir string) Manager { return cmp.Or(KnownManager(dir), Npm) }

// KnownManager returns "" where nothing names a manager. A declaration comes before a lockfile,
// since managers refuse to run against one. Where it allows several, the lockfile decides.
func KnownManager(dir string) Manager {
	var allowed []Manager
	for at := range folder.Upward(dir) {
		if allowed == nil {
			allowed = declaredManagers(at)
		}
		if len(allowed) == 1 {
			break
		}
		for _, m := range lockedManagers(at) {
			if allowed == nil || slices.ContainsFunc(allowed, func(a Manager) bool { return a.Program() == m.Program() }) {
				return m
			}
		}
	}
	return cmp.Or(allowed...)
}

func lockedManagers(dir string) (managers []Manager) {
	if folder.Exists(dir, "bun.lock") || folder.Exists(dir, "bun.lockb") {
		managers = append(managers, Bun)
	}
	if folder.Exists(dir, "pnpm-lock.yaml") || folder.Exists(dir, PnpmWorkspace) {
		managers = append(managers, Pnpm)
	}
	if folder.Exists(dir, "yarn.lock") {
		managers = append(managers, yarnIn(dir))
	}
	if folder.Exists(dir, "package-lock.json") || folder.Exists(dir, "npm-shrinkwrap.json") {
		managers = append(managers, Npm)
	}
	return managers
}

func declaredManagers(dir string) (managers []Manager) {
	path := filepath.Join(dir, Manifest)
	if !folder.Holds(path, "packageManager") { // one call asks several times, and a large file is slow to parse
		return nil
	}
	f, err := jsonfile.Read(path)
	if err != nil {
		return nil // whoever needs its scripts reports that
	}
	field, _ := f.Get("packageManager").Text()
	name, version, _ := strings.Cut(field, "@")
	if m := managerNamed(name, version, dir); m != "" {
		return []Manager{m}
	}
	engines := f.Get("devEngines", "packageManager")
	for _, engine := range append(engines.Elements(), engines) {
		name, _ := engine.Get("name").Text()
		if slices.ContainsFunc(managers, func(m Manager) bool { return m.Program() == name }) {
			continue
		}
		if m := managerNamed(name, "", dir); m != "" {
			managers = append(managers, m)
		}
	}
	return managers
}

func managerNamed(name, version, dir string) Manager {
	major, _, _ := strings.Cut(version, ".")
	switch m := Manager(name); {
	case m == Npm || m == Pnpm || m == Bun:
		return m
	case m != Yarn:
		return ""
	case version == "":
		return yarnIn(dir)
	case major == "0" || major == "1":
		return Yarn
	}
	return YarnBerry
}

// yarnIn tells the yarns apart by their files. Only the top of a lockfile is read, as it may be huge.
func yarnIn(dir string) Manager {
	var top []byte
	path := filepath.Join(dir, "yarn.lock")
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if f, err := os.Open(path); err == nil {
			defer func() { _ = f.Close() }()             // it was only read
			top, _ = io.ReadAll(io.LimitReader(f, 1024)) // what was read is enough
		}
	}
	if bytes.Contains(top, []byte("__metadata:")) || folder.Exists(dir, ".yarnrc.yml") && !bytes.Contains(top, []byte("lockfile v1")) {
		return YarnBerry
	}
	return Yarn
}

// runWords returns the words after `run` that make the manager give exactly args to the script.
func (m Manager) runWords(name string, args []string) ([]string, error) {
	if m == Bun && strings.ContainsAny(name[:1], `./\~`) {
		return nil, fmt.Errorf("bun would take the script's name %q for a file; rename the script", name)
	}
	if m == Yarn && slices.Contains(args, "--use-yarnrc") {
		return nil, errors.New("yarn 1 takes --use-yarnrc for itself wherever it stands, so a script cannot be given it")
	}
	words := []string{name}
	if strings.HasPrefix(name, "-") {
		if m == Yarn && len(args) > 0 {
			return nil, fmt.Errorf("yarn 1 cannot give args to a script named %q; rename the script", name)
		}
		words = []string{"--", name}
	}
	// npm reads flags up to a --. yarn 1 and bun drop one --, and yarn 1 looks for its settings
	// in any --cwd before it.
	var needsSeparator bool
	switch m {
	case Npm:
		needsSeparator = len(args) > 0 && len(words) == 1
	case Bun:
		needsSeparator = len(args) > 0 && args[0] == "--"
	case Yarn:
		needsSeparator = slices.Contains(args, "--") || slices.Contains(args, "--cwd")
	}
	if needsSeparator {
		words = append(words, "--")
	}
	return append(words, args...), nil
}

// ProgramIn returns the manager's program as the target should call it.
func (m Manager) ProgramIn(t shell.Target) string {
	if m == Npm {
		return t.BatchFile(m.Program())
	}
	return m.Program()
}

// scriptWords returns the words after the manager's program that run a script of package.json with exactly args.
func (s Script) scriptWords(m Manager, args []string) ([]string, error) {
	if len(args) > 0 && !shell.TakesArgs(s.body) {
		return nil, fmt.Errorf("the script %.100q does not end with a program, so it cannot take args; call it without them", s.Name)
	}
	words, err := m.runWords(s.Name, args)
	return append([]string{"run"}, words...), err
}

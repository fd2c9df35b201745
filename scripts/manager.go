package scripts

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
)

type manager string

const (
	npm       manager = "npm"
	pnpm      manager = "pnpm"
	yarn      manager = "yarn"
	yarnBerry manager = "berry" // yarn 2 and later
	bun       manager = "bun"
)

func (m manager) program() string {
	if m == yarnBerry {
		return string(yarn)
	}
	return string(m)
}

// managerFor returns the manager that the nearest folder declares or has a lockfile of.
func managerFor(dir string) manager { return cmp.Or(knownManager(dir), npm) }

// knownManager returns "" where nothing names a manager. A declaration comes before a lockfile,
// since managers refuse to run against one. Where it allows several, the lockfile decides.
func knownManager(dir string) manager {
	var allowed []manager
	for at := range upward(dir) {
		if allowed == nil {
			allowed = declaredManagers(at)
		}
		if len(allowed) == 1 {
			break
		}
		for _, m := range lockedManagers(at) {
			if allowed == nil || slices.ContainsFunc(allowed, func(a manager) bool { return a.program() == m.program() }) {
				return m
			}
		}
	}
	return cmp.Or(allowed...)
}

func lockedManagers(dir string) (managers []manager) {
	if exists(dir, "bun.lock") || exists(dir, "bun.lockb") {
		managers = append(managers, bun)
	}
	if exists(dir, "pnpm-lock.yaml") || exists(dir, pnpmWorkspace) {
		managers = append(managers, pnpm)
	}
	if exists(dir, "yarn.lock") {
		managers = append(managers, yarnIn(dir))
	}
	if exists(dir, "package-lock.json") || exists(dir, "npm-shrinkwrap.json") {
		managers = append(managers, npm)
	}
	return managers
}

func declaredManagers(dir string) (managers []manager) {
	path := filepath.Join(dir, manifest)
	if !holds(path, "packageManager") { // one call asks several times, and a large file is slow to parse
		return nil
	}
	f, err := jsonfile.Read(path)
	if err != nil {
		return nil // whoever needs its scripts reports that
	}
	field, _ := f.Get("packageManager").Text()
	name, version, _ := strings.Cut(field, "@")
	if m := managerNamed(name, version, dir); m != "" {
		return []manager{m}
	}
	engines := f.Get("devEngines", "packageManager")
	if engines.CheckSize() != nil {
		return nil
	}
	for _, engine := range append(engines.Elements(), engines) {
		name, _ := engine.Get("name").Text()
		if slices.ContainsFunc(managers, func(m manager) bool { return m.program() == name }) {
			continue
		}
		if m := managerNamed(name, "", dir); m != "" {
			managers = append(managers, m)
		}
	}
	return managers
}

func managerNamed(name, version, dir string) manager {
	major, _, _ := strings.Cut(version, ".")
	switch m := manager(name); {
	case m == npm || m == pnpm || m == bun:
		return m
	case m != yarn:
		return ""
	case version == "":
		return yarnIn(dir)
	case major == "0" || major == "1":
		return yarn
	}
	return yarnBerry
}

// yarnIn tells the yarns apart by their files. Only the top of a lockfile is read, as it may be huge.
func yarnIn(dir string) manager {
	var top []byte
	path := filepath.Join(dir, "yarn.lock")
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if f, err := os.Open(path); err == nil {
			defer func() { _ = f.Close() }()             // it was only read
			top, _ = io.ReadAll(io.LimitReader(f, 1024)) // what was read is enough
		}
	}
	if bytes.Contains(top, []byte("__metadata:")) || exists(dir, ".yarnrc.yml") && !bytes.Contains(top, []byte("lockfile v1")) {
		return yarnBerry
	}
	return yarn
}

// runWords returns the words after `run` that make the manager give exactly args to the script.
func (m manager) runWords(name string, args []string) ([]string, error) {
	if m == bun && strings.ContainsAny(name[:1], `./\~`) {
		return nil, fmt.Errorf("bun would take the script's name %q for a file; rename the script", name)
	}
	if m == yarn && slices.Contains(args, "--use-yarnrc") {
		return nil, errors.New("yarn 1 takes --use-yarnrc for itself wherever it stands, so a script cannot be given it")
	}
	words := []string{name}
	if strings.HasPrefix(name, "-") {
		if m == yarn && len(args) > 0 {
			return nil, fmt.Errorf("yarn 1 cannot give args to a script named %q; rename the script", name)
		}
		words = []string{"--", name}
	}
	// npm reads flags up to a --. yarn 1 and bun drop one --, and yarn 1 looks for its settings
	// in any --cwd before it.
	var needsSeparator bool
	switch m {
	case npm:
		needsSeparator = len(args) > 0 && len(words) == 1
	case bun:
		needsSeparator = len(args) > 0 && args[0] == "--"
	case yarn:
		needsSeparator = slices.Contains(args, "--") || slices.Contains(args, "--cwd")
	}
	if needsSeparator {
		words = append(words, "--")
	}
	return append(words, args...), nil
}

// programIn returns the manager's program as the target should call it.
func (m manager) programIn(t shell.Target) string {
	if m == npm {
		return t.BatchFile(m.program())
	}
	return m.program()
}

// scriptWords returns the words after the manager's program that run a script of package.json with exactly args.
func (s Script) scriptWords(m manager, args []string) ([]string, error) {
	if len(args) > 0 && !shell.TakesArgs(s.body) {
		return nil, fmt.Errorf("the script %.100q does not end with a program, so it cannot take args; call it without them", s.Name)
	}
	words, err := m.runWords(s.Name, args)
	return append([]string{"run"}, words...), err
}

package scripts

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termbridge/internal/jsonfile"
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
// A declaration comes first, since managers refuse to run against one.
func managerFor(dir string) manager {
	for at := range upward(dir) {
		if m, ok := declaredManager(at); ok {
			return m
		}
		switch {
		case exists(at, "bun.lock") || exists(at, "bun.lockb"):
			return bun
		case exists(at, "pnpm-lock.yaml") || exists(at, pnpmWorkspace):
			return pnpm
		case exists(at, "yarn.lock"):
			return yarnIn(at)
		case exists(at, "package-lock.json") || exists(at, "npm-shrinkwrap.json"):
			return npm
		}
	}
	return npm
}

func declaredManager(dir string) (manager, bool) {
	f, err := jsonfile.Read(filepath.Join(dir, manifest))
	if err != nil {
		return "", false // whoever needs its scripts reports that
	}
	field, _ := f.Get("packageManager").Text()
	declared := []string{field}
	engines := f.Get("devEngines", "packageManager")
	for _, engine := range append(engines.Elements(), engines) {
		name, _ := engine.Get("name").Text()
		declared = append(declared, name)
	}
	for _, text := range declared {
		switch name, version, _ := strings.Cut(text, "@"); manager(name) {
		case npm, pnpm, bun:
			return manager(name), true
		case yarn:
			if version == "" {
				return yarnIn(dir), true
			}
			if major, _, _ := strings.Cut(version, "."); major == "0" || major == "1" {
				return yarn, true
			}
			return yarnBerry, true
		}
	}
	return "", false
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
	if len(args) > 0 && (m == npm && len(words) == 1 || m == bun && args[0] == "--" ||
		m == yarn && (slices.Contains(args, "--") || slices.Contains(args, "--cwd"))) {
		words = append(words, "--")
	}
	return append(words, args...), nil
}

// Line writes the call that has the project's own manager run the script in its package's folder.
func (s Script) Line(args []string, t Target) (string, error) {
	if len(args) > 0 && !takesArgs(s.body) {
		return "", fmt.Errorf("the script %q does not end with a program, so it cannot take args; call it without them", s.Name)
	}
	m := managerFor(s.dir)
	words, err := m.runWords(s.Name, args)
	if err != nil {
		return "", err
	}
	program := m.program()
	if m == npm && isPowerShell(t.Kind) && t.system() == windows {
		program = "npm.cmd" // the default execution policy blocks npm.ps1
	}
	j := job{kind: t.Kind, shape: parse(program + " run"), dir: s.dir}
	if j.command, err = t.withArgs(j.shape, words, t.Kind); err != nil {
		return "", err
	}
	return t.line(j)
}

// takesArgs reports whether words that a manager appends to a script's body are arguments.
// After nothing, a separator, or an assignment they would be a command, and after a # they would be lost.
func takesArgs(body string) bool {
	if len(body) > maxSource {
		return false
	}
	s := parse(body + " ARG")
	if s.tree == nil { // a script for cmd
		return canFollow(source{text: strings.TrimSpace(body)}, shell.Cmd)
	}
	call := s.lastCall()
	return len(call) > 1 && call[len(call)-1].end == len(s.text)
}

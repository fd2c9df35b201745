package pty

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"termbridge/internal/files/home"
)

// A workplace is a working directory, with the name of its own session.
type workplace struct{ dir, name string }

// workplaceOf gives every server in one folder the same answer.
func workplaceOf(config Config) workplace {
	own := homeIn(config.Env)
	dir, err := filepath.Abs(config.Cwd)
	resolved, missing := filepath.EvalSymlinks(dir)
	resolvedHome, _ := filepath.EvalSymlinks(own)
	if err != nil || missing != nil || home.Nowhere(resolved) || resolved == resolvedHome {
		return workplace{own, "main"}
	}
	sum := sha256.Sum256([]byte(resolved))
	return workplace{dir, fmt.Sprintf("%s-%x", readable(filepath.Base(resolved)), sum[:3])}
}

// homeIn returns the root if the user has no home.
func homeIn(env []string) string {
	home, _ := os.UserHomeDir()
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "HOME="); ok {
			home = value
		}
	}
	if info, err := os.Stat(home); err != nil || !info.IsDir() {
		return string(filepath.Separator)
	}
	return home
}

// readable turns a folder's name into a short word that needs no quoting.
func readable(folder string) string {
	const longest = 24
	words := strings.FieldsFunc(folder, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	})
	name := strings.ToLower(strings.Join(words, "-"))
	return cmp.Or(strings.TrimRight(name[:min(len(name), longest)], "-"), "dir")
}

// sessionName returns the nth choice of name, from 1. Later ones serve a caller that runs in the first.
func (w workplace) sessionName(n int) string {
	if n == 1 {
		return w.name
	}
	return fmt.Sprintf("%s-%d", w.name, n)
}

package web

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"termbridge/internal/core/history"
	"termbridge/internal/core/monitor"
	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
)

var (
	// leadingCd matches a line that starts by going to a folder whose name needs no expansion.
	leadingCd = lazy.MustCompile(`^\(? *(?:builtin )?(?:cd|pushd) +(?:'([^']+)'|"([^"$\\` + "`" + `]+)"|([\pL\d_./~](?:[\pL\d_./@+-]|\\ )*))` +
		`(?: *> ?/dev/null)? *(?:&&|;|\n|\|\| *(?:exit|return)\b)`)
	anotherCd = lazy.MustCompile(`\b(?:cd|pushd|popd)\b`)
)

// folderOf returns where a command does its work. Only its text can tell that on macOS, which hides a process's folder.
func folderOf(c history.Command) string {
	m := leadingCd.FindStringSubmatch(c.Text)
	if m == nil || anotherCd.MatchString(c.Text[len(m[0]):]) {
		return c.Cwd
	}
	m[3] = strings.ReplaceAll(m[3], `\ `, " ")
	dir := cmp.Or(m[1:]...)
	if c.Host != "" {
		if strings.HasPrefix(dir, "/") {
			return dir
		}
		return c.Cwd // the far home and CDPATH are not known
	}
	if rest, ok := strings.CutPrefix(m[3], "~"); ok && (rest == "" || rest[0] == '/') {
		home, _ := os.UserHomeDir() // without one, no such folder is found
		dir = home + rest
	} else if !filepath.IsAbs(dir) {
		dir = filepath.Join(c.Cwd, dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
		return c.Cwd
	}
	return filepath.Clean(dir)
}

// locationOf returns where a session is at work: in its running command's folder, or else in its shell's.
func locationOf(inspection monitor.Inspection, commands []command) shell.Location {
	seen := inspection.Seen
	at := seen.Location(inspection.Screen)
	if seen.Free() {
		return at
	}
	if n := len(commands); n > 0 && commands[n-1].Open && commands[n-1].Host == at.Host {
		at.Cwd = cmp.Or(commands[n-1].Cwd, at.Cwd)
	}
	if at.Host == "" {
		at.Cwd = cmp.Or(seen.Front.Cwd, at.Cwd)
	}
	return at
}

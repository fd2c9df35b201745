package home

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Nowhere reports whether dir is where a desktop client starts a server that has no project:
// the root, or Windows's system folder. The user's home then stands in for it.
func Nowhere(dir string) bool {
	return dir == filepath.Dir(dir) ||
		runtime.GOOS == "windows" && strings.EqualFold(dir, filepath.Join(os.Getenv("SystemRoot"), "System32"))
}

package folder

import (
	"bytes"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"termbridge/internal/files/textfile"
)

// Upward yields dir and the folders above it, as far as the top of its repository. It passes
// over shared folders such as /tmp, where anyone could have left a file.
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if dir == "" || !yield(dir) {
			return
		}
		for at := dir; !Exists(at, ".git") && at != filepath.Dir(at); {
			at = filepath.Dir(at)
			if info, err := os.Stat(at); err == nil && info.Mode()&fs.ModeSticky == 0 && !yield(at) {
				return
			}
		}
	}
}

// Exists reports whether anything is at the path, given in parts.
func Exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// Holds reports whether a file can be read and has this text.
func Holds(path, text string) bool {
	data, _ := textfile.Read(path) // an unreadable file holds nothing
	return bytes.Contains(data, []byte(text))
}

// RealPath follows symbolic links, as far as it can.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Within reports whether path is dir or lies under it, going by their names.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

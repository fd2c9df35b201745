package scripts

import (
	"bytes"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"termbridge/internal/files/textfile"
)

// upward yields dir and the folders above it, as far as the top of its repository. It passes
// over shared folders such as /tmp, where anyone could have left a file.
func upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if dir == "" || !yield(dir) {
			return
		}
		for at := dir; !exists(at, ".git") && at != filepath.Dir(at); {
			at = filepath.Dir(at)
			if info, err := os.Stat(at); err == nil && info.Mode()&fs.ModeSticky == 0 && !yield(at) {
				return
			}
		}
	}
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// holds reports whether a file can be read and has this text.
func holds(path, text string) bool {
	data, _ := textfile.Read(path) // an unreadable file holds nothing
	return bytes.Contains(data, []byte(text))
}

// realPath follows symbolic links, as far as it can.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// within reports whether path is dir or lies under it, going by their names.
func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

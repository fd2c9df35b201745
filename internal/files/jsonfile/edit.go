package jsonfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"termbridge/internal/files/textfile"
)

const (
	// lockTimeout is far longer than any edit, and shorter than a client waits.
	lockTimeout = 20 * time.Second
	// lockRetry is about as long as an edit takes.
	lockRetry = 2 * time.Millisecond
	// maxLinks ends a loop of symbolic links.
	maxLinks = 40
)

// Edit reads the file at path, lets change work on it, and replaces it in one step, while no
// other Edit in any process can. It keeps the file's mode, and writes through a symbolic link.
// A missing file starts as an empty object, and is made owner-only. Nothing is written if the
// file cannot be parsed, if change fails, or if it changes nothing.
//
// When the file's folder is missing, change is called twice: first to learn whether to make it.
func Edit(path string, change func(*File) error) error {
	target, err := Target(path)
	if err != nil {
		return err
	}
	dir := filepath.Dir(target)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		if data, err := edited(path, change); data == nil {
			return err
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	held, err := lock(dir)
	if err != nil {
		return fmt.Errorf("locking %s: %w; nothing was changed", path, err)
	}
	defer func() { _ = held.Close() }() // the lock goes with its descriptor either way
	data, err := edited(path, change)
	if data == nil {
		return err
	}
	if info, err := os.Stat(target); err == nil && info.Mode().Perm()&0o222 == 0 {
		return fmt.Errorf("%s is read-only; make it writable first", path)
	}
	if err := textfile.Replace(target, data); err != nil {
		return fmt.Errorf("writing %s: %w; it is as it was", path, err)
	}
	return nil
}

// edited returns the new content, or nil if there is nothing to write.
func edited(path string, change func(*File) error) ([]byte, error) {
	f, err := Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		f, err = Parse(path, nil)
	}
	if err != nil {
		return nil, err
	}
	err = errors.Join(change(f), f.refused)
	if err != nil || !f.changed {
		return nil, err
	}
	data := f.Bytes()
	if len(data) > textfile.MaxSize {
		return nil, fmt.Errorf("%s would pass 10 MB; nothing was changed", path)
	}
	return data, nil
}

// Target returns the file that a write to path must replace for symbolic links to survive.
// Unlike filepath.EvalSymlinks, it allows that file not to exist yet.
func Target(path string) (string, error) {
	for range maxLinks {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		target, _ := os.Readlink(path) // fails for all that is not a link
		if target == "" {
			return path, nil
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return "", fmt.Errorf("%s is a loop of symbolic links", path)
}

// lock locks the folder itself: the file is about to be replaced, and a lock file would litter
// the user's project. Windows cannot lock a folder, so there all edits share one file of ours.
func lock(dir string) (*flock.Flock, error) {
	held := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		held = flock.New(filepath.Join(os.TempDir(), "termbridge-edit.lock"))
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	_, err := held.TryLockContext(ctx, lockRetry)
	return held, err
}

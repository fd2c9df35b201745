package tasks

import (
	"context"
	"os"
	"time"
)

// watchEvery is soon enough for a person who has just saved. A stat this often costs nothing,
// and unlike change events it follows a file that is replaced, linked or on a network drive.
const watchEvery = 200 * time.Millisecond

// Watch calls changed with the package at path, and again whenever the file changes, until ctx
// ends. The first call is made before Watch returns. A file that is missing or half written
// gives an error, after which the caller should keep what it had.
func Watch(ctx context.Context, path string, changed func(Package, error)) {
	last, _ := os.Stat(path) // nil while there is no file
	changed(ReadPackage(path))
	go func() {
		tick := time.NewTicker(watchEvery)
		defer tick.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
			}
			if now, _ := os.Stat(path); !unchanged(last, now) {
				last = now
				changed(ReadPackage(path))
			}
		}
	}()
}

func unchanged(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode()
}

package textfile

import (
	"bytes"
	"runtime"
	"time"

	"github.com/natefinch/atomic"
)

const (
	// readerPatience is as long as Go's own tools wait for a virus scanner to let go of a file.
	readerPatience = 2 * time.Second
	readerRetry    = 10 * time.Millisecond
)

// Replace gives a file new content in one step, and keeps its mode. Windows refuses that while
// anyone has the file open, as a second server may for a moment, so there it tries again.
func Replace(path string, data []byte) error {
	for deadline := time.Now().Add(readerPatience); ; time.Sleep(readerRetry) {
		err := atomic.WriteFile(path, bytes.NewReader(data))
		if err == nil || runtime.GOOS != "windows" || time.Now().After(deadline) {
			return err
		}
	}
}

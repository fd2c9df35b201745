//go:build unix

package ptyproc_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/test/testenv"
)

func TestHangUpUndoesCtrlS(t *testing.T) {
	const script = `trap 'echo saved; exit 3' HUP; read -r line; : >ready; read -r line`
	dir := t.TempDir()
	c, err := ptyproc.Start(ptyproc.Program{Dir: dir, Path: "/bin/sh", Args: []string{"sh", "-c", script}}, ptyproc.Size{Cols: 80, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = c.Close() }()
	if _, err := c.Write([]byte("\x13\r")); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the shell to read past Ctrl-S", func() (string, bool) {
		_, err := os.Stat(filepath.Join(dir, "ready"))
		return "", err == nil
	})
	go c.HangUp()
	out, _ := io.ReadAll(c)
	if status := c.Wait(); status != 3 || !strings.Contains(string(out), "saved") {
		t.Errorf("it ended with %d, and printed %q", status, out)
	}
}

package standin

import (
	"errors"
	"os"
	"os/exec"
)

func startOnPTY(*exec.Cmd) (*os.File, string, error) { return nil, "", errors.ErrUnsupported }

func setSize(string, int, int) error { return errors.ErrUnsupported }

func endSession(int) {}

package holder

import (
	"os"
	"os/exec"
)

func detach(*exec.Cmd) error { return errWindows }

func stopRequests() <-chan os.Signal { return nil }

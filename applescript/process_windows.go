package applescript

import "os/exec"

func isolate(*exec.Cmd) {}

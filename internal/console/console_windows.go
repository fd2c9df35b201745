package console

import "errors"

func start(Program, Size) (Console, error) {
	return nil, errors.New("pty sessions do not work on Windows yet; run termbridge under WSL")
}

func loginShell() string { return "cmd.exe" }

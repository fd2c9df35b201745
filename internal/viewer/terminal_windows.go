package viewer

import "errors"

func makeRaw() (restore func(), err error) {
	return nil, errors.New("sessions cannot be shown on Windows yet; run termbridge under WSL")
}

func watchTerminal() (stopped <-chan int, resized <-chan struct{}) { return nil, nil }

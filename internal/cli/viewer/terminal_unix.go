//go:build unix

package viewer

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"
)

func readKeys(p []byte) (int, error) { return os.Stdin.Read(p) }

// makeRaw has the terminal pass on every key, and show output untouched.
func makeRaw() (restore func(), err error) {
	fd := int(os.Stdin.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return nil, err
	}
	return func() { _ = term.Restore(fd, before) }, nil // it fails only if the terminal is gone
}

// watchTerminal reports, for the rest of the process's life, the exit status
// that a signal calls for, and changes of the terminal's size.
func watchTerminal() (stopped <-chan int, resized <-chan struct{}) {
	stop, resize := make(chan int, 1), make(chan struct{}, 1)
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGTSTP,
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGPIPE)
	go func() {
		for received := range signals {
			switch number, _ := received.(syscall.Signal); number {
			case syscall.SIGTSTP: // stopping would leave the terminal raw
			case syscall.SIGWINCH:
				select {
				case resize <- struct{}{}:
				default:
				}
			default:
				stop <- 128 + int(number)
				return
			}
		}
	}()
	return stop, resize
}

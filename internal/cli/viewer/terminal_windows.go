package viewer

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

// sizePoll is how often the window is measured. Windows tells of a new size only among
// the input records, which a read of text skips.
const sizePoll = 200 * time.Millisecond

// readKeys gives back the Ctrl-Z that Go takes for the end of a console's input.
func readKeys(p []byte) (int, error) {
	n, err := os.Stdin.Read(p)
	if errors.Is(err, io.EOF) {
		return copy(p, "\x1a"), nil
	}
	return n, err
}

// makeRaw has the console pass on every key as an escape sequence, and act on those in the output.
func makeRaw() (restore func(), err error) {
	in, out := int(os.Stdin.Fd()), windows.Handle(os.Stdout.Fd())
	var outMode uint32
	if err := windows.GetConsoleMode(out, &outMode); err != nil {
		return nil, err
	}
	inMode, err := term.MakeRaw(in)
	if err != nil {
		return nil, err
	}
	restore = func() { _ = errors.Join(term.Restore(in, inMode), windows.SetConsoleMode(out, outMode)) } // they fail only if the console is gone
	const sequences = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING | windows.DISABLE_NEWLINE_AUTO_RETURN
	if err := windows.SetConsoleMode(out, outMode|sequences); err != nil {
		restore()
		return nil, errors.New(`this console shows no escape sequences; turn off "Use legacy console" in its properties`)
	}
	return restore, nil
}

// watchTerminal reports, for the rest of the process's life, the exit status
// that a signal calls for, and changes of the console's size.
func watchTerminal() (stopped <-chan int, resized <-chan struct{}) {
	stop, resize := make(chan int, 1), make(chan struct{}, 1)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM) // Ctrl-Break, and the window closing
	size := terminalSize()
	go func() {
		for tick := time.Tick(sizePoll); ; {
			select {
			case received := <-signals:
				number, _ := received.(syscall.Signal)
				stop <- 128 + int(number)
				return
			case <-tick:
			}
			if now := terminalSize(); now != size && len(resize) == 0 {
				size = now
				resize <- struct{}{}
			}
		}
	}()
	return stop, resize
}

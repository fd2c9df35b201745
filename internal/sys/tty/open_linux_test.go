package tty

import (
	"errors"
	"fmt"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

//go:noinline
func growStack(depth int) {
	if depth > 0 {
		growStack(depth - 1)
	}
}

// The collector shrinks a grown stack, and so moves it, now and then in the middle of Open.
func TestSlaveIsTheMastersOwnWhereverTheStackMoves(t *testing.T) {
	first, firstSlave, err := OpenPTY() // a pty numbered 0 would hide the fault
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = errors.Join(first.Close(), firstSlave.Close()) }()
	go func() {
		for t.Context().Err() == nil {
			runtime.GC()
		}
	}()
	for range 4000 {
		growStack(3000)
		if err := openAndCompare(); err != nil {
			t.Fatal(err)
		}
	}
}

func openAndCompare() error {
	master, slave, err := OpenPTY()
	if err != nil {
		return err
	}
	n, err := unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)
	if want := fmt.Sprint("/dev/pts/", n); err == nil && slave.Name() != want {
		err = fmt.Errorf("the slave is %s, want %s", slave.Name(), want)
	}
	return errors.Join(err, master.Close(), slave.Close())
}

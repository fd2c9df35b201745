package holder

import (
	"bufio"
	"errors"
	"net"
	"testing"

	"termbridge/internal/core/terminal"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestKeysCountAsTypedOnlyIfTheHolderDiedAfterTakingThem(t *testing.T) {
	for taken, want := range map[bool]error{true: nil, false: terminal.ErrClosed} {
		ours, holders := net.Pipe()
		c := &Client{folder: folder(t.TempDir()), spare: []*link{{Conn: ours, r: bufio.NewReader(ours)}}}
		go func() {
			if taken {
				_, _, _ = readFrame(bufio.NewReader(holders))
			}
			_ = holders.Close()
		}()
		if err := c.Write(t.Context(), "x"); !errors.Is(err, want) {
			t.Errorf("taken=%v: got %v, want %v", taken, err, want)
		}
		if st, err := c.Status(t.Context(), 0, 0); err != nil || !st.Closed {
			t.Errorf("taken=%v: the next status is %+v, %v", taken, st, err)
		}
	}
}

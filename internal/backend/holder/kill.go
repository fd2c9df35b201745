package holder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"
	"time"

	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
)

// killTimeout covers jobs that have to be killed after a grace, and a viewer that has stalled.
const killTimeout = 8 * time.Second

// Kill implements terminal.Terminal. It returns once the holder has gone.
func (c *Client) Kill(ctx context.Context) error {
	l, err := c.take(ctx)
	if errors.Is(err, terminal.ErrClosed) {
		return nil
	}
	if err == nil {
		defer l.drop()
		var body []byte
		if _, body, err = l.exchange(ctx, frame(kindKill, nil), killTimeout); err == nil {
			_, _ = io.Copy(io.Discard, l.r) // ends when the holder exits, or at the deadline
		}
		if err = c.explainFailure(ctx, body, err); errors.Is(err, terminal.ErrClosed) {
			return nil
		}
	}
	if errors.Is(err, errUnresponsive) && c.folder.holderPID() == c.info.Holder {
		return c.folder.killHolder()
	}
	return err
}

// Kill ends the session of that name, even if its holder does not answer.
func Kill(ctx context.Context, dirs home.Dirs, name string) error {
	c, err := Connect(ctx, dirs, name)
	if errors.Is(err, errUnresponsive) {
		return folderOf(dirs, name).killHolder()
	} else if err != nil {
		return err
	}
	return c.Kill(ctx)
}

// KillAll ends every session. The one that the caller runs in goes last, since the caller goes with it.
func KillAll(ctx context.Context, dirs home.Dirs) error {
	sessions := List(ctx, dirs)
	errs := make([]error, len(sessions))
	end := func(i int) {
		if err := Kill(ctx, dirs, sessions[i].Name); !errors.Is(err, terminal.ErrNotFound) {
			errs[i] = err
		}
	}
	caller := ThisCaller(os.Environ())
	var others sync.WaitGroup
	for i, s := range sessions {
		if !caller.In(s.Info) {
			others.Go(func() { end(i) })
		}
	}
	others.Wait()
	for i, s := range sessions {
		if caller.In(s.Info) {
			end(i)
		}
	}
	return errors.Join(errs...)
}

// holderPID returns 0 unless the holder is alive, so it never names a process that took over its id.
func (f folder) holderPID() int {
	if pid := f.recordedPID(); pid > 0 && f.held() {
		return pid
	}
	return 0
}

// recordedPID is that of the folder's holder, alive or not, or 0.
func (f folder) recordedPID() int {
	text, _ := os.ReadFile(f.file(pidFile))
	pid, _ := strconv.Atoi(string(text))
	return pid
}

// killHolder is the last resort. The pty closes with the holder, which hangs up on the shell.
func (f folder) killHolder() error {
	if pid := f.holderPID(); pid != 0 {
		process, err := os.FindProcess(pid)
		if err == nil {
			err = errors.Join(process.Kill(), process.Release())
		}
		if err != nil {
			return fmt.Errorf("ending the holder of session %s, process %d: %w", f.name(), pid, err)
		}
	}
	for start := time.Now(); f.held(); time.Sleep(lockPoll) {
		if time.Since(start) > replyTimeout {
			return fmt.Errorf("the holder of session %s will not exit; end the process that has %s open", f.name(), f.file(lockFile))
		}
	}
	return nil
}

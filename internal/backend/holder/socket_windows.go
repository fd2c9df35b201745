package holder

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

const (
	pipePrefix = `\\.\pipe\termbridge-`
	// pipeBuffer lets both ends write their greeting before either reads; without one, a write waits for its reader.
	pipeBuffer = 64 << 10
)

// listen opens a named pipe that only this user can open, and only from this machine. Pipes share
// one namespace, so its name is random, lest another user take it first. The socket file holds the name.
func listen(f folder) (net.Listener, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, fmt.Errorf("finding the current user: %w", err)
	}
	name := pipePrefix + rand.Text()
	listener, err := winio.ListenPipe(name, &winio.PipeConfig{
		SecurityDescriptor: pipeSecurity(user.User.Sid.String(), windows.GetCurrentProcessToken().IsElevated()),
		InputBufferSize:    pipeBuffer,
		OutputBufferSize:   pipeBuffer,
	})
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(f.socket(), []byte(name), 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func dial(f folder) (net.Conn, error) {
	name, err := os.ReadFile(f.socket())
	if err != nil {
		return nil, err
	}
	// The name of a holder that has died is anyone's to take.
	if !strings.HasPrefix(string(name), pipePrefix) || !f.held() {
		return nil, errors.New("it has no pipe")
	}
	ctx, cancel := context.WithTimeout(context.Background(), replyTimeout)
	defer cancel()
	conn, err := winio.DialPipeContext(ctx, string(name))
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return nil, errElevated
	} else if err != nil {
		return nil, err
	}
	return pipe{conn}, nil
}

// pipeSecurity returns a pipe's security descriptor. A user's elevated and other programs have the same SID, so
// an elevated pipe also gets the high integrity label, below which Windows lets no program read or write it.
func pipeSecurity(sid string, elevated bool) string {
	descriptor := "D:P(A;;GA;;;" + sid + ")"
	if elevated {
		descriptor += "S:(ML;;NRNW;;;HI)"
	}
	return descriptor
}

// A pipe reports a missed deadline as a socket does.
type pipe struct{ net.Conn }

func (p pipe) Read(b []byte) (int, error)  { return asDeadline(p.Conn.Read(b)) }
func (p pipe) Write(b []byte) (int, error) { return asDeadline(p.Conn.Write(b)) }

func asDeadline(n int, err error) (int, error) {
	if errors.Is(err, winio.ErrTimeout) {
		return n, os.ErrDeadlineExceeded
	}
	return n, err
}

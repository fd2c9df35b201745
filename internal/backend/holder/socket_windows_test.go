package holder

import (
	"crypto/rand"
	"testing"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

func TestElevatedPipeHasTheHighLabel(t *testing.T) {
	token := windows.GetCurrentProcessToken()
	user, err := token.GetTokenUser()
	if err != nil {
		t.Fatal(err)
	}
	for _, elevated := range []bool{false, true} {
		descriptor, err := windows.SecurityDescriptorFromString(pipeSecurity(user.User.Sid.String(), elevated))
		if err != nil {
			t.Fatal(err)
		}
		if labels, _, _ := descriptor.SACL(); (labels != nil && labels.AceCount == 1) != elevated {
			t.Errorf("elevated: %t, but the descriptor is %s", elevated, descriptor)
		}
	}
	// A program may always open the pipe that one as elevated as itself has made.
	name := pipePrefix + rand.Text()
	listener, err := winio.ListenPipe(name, &winio.PipeConfig{SecurityDescriptor: pipeSecurity(user.User.Sid.String(), token.IsElevated())})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_ = conn.Close()
		}
	}()
	conn, err := winio.DialPipeContext(t.Context(), name)
	if err != nil {
		t.Fatalf("elevated: %t: %v", token.IsElevated(), err)
	}
	t.Logf("elevated: %t", token.IsElevated())
	_ = conn.Close()
}

package holder

import (
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"termbridge/internal/core/terminal"
	"termbridge/internal/test/testenv"
)

// startCmd returns a session at its first prompt.
func startCmd(t *testing.T) (*Client, Spec) {
	t.Parallel()
	h := testenv.NewHome(t)
	spec := Spec{Dirs: h.Dirs, Name: "s", Shell: testenv.Shell(t, "cmd"), Cwd: h.Dir, Executable: testenv.Binary(t), Env: h.Env}
	c, err := Start(t.Context(), spec)
	check(t, err)
	t.Cleanup(c.Release)
	awaitText(t, c, h.Dir+">")
	return c, spec
}

func awaitText(t *testing.T, c *Client, want string) {
	t.Helper()
	testenv.WaitFor(t, func() string {
		lines, err := c.Tail(t.Context(), 10)
		check(t, err)
		return strings.Join(lines, "\n")
	}, want)
}

func TestSessionOutlivesItsClient(t *testing.T) {
	first, spec := startCmd(t)
	check(t, first.Write(t.Context(), "set KEPT=7\r"))
	first.Release()
	if _, err := Start(t.Context(), spec); !errors.Is(err, ErrTaken) {
		t.Fatalf("a second session of that name: %v", err)
	}
	second, err := Connect(t.Context(), spec.Dirs, spec.Name)
	check(t, err)
	defer second.Release()
	check(t, second.Write(t.Context(), "echo kept-%KEPT%\r"))
	awaitText(t, second, "kept-7")
}

func TestPipeIsItsOwnersAlone(t *testing.T) {
	c, _ := startCmd(t)
	name, err := os.ReadFile(c.folder.file(socketFile))
	check(t, err)
	pipe, err := os.OpenFile(string(name), os.O_RDWR, 0)
	check(t, err)
	defer func() { _ = pipe.Close() }()
	security, err := windows.GetSecurityInfo(windows.Handle(pipe.Fd()), windows.SE_KERNEL_OBJECT, windows.DACL_SECURITY_INFORMATION)
	check(t, err)
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	check(t, err)
	// As text, a well-known user has a short name.
	own, err := windows.SecurityDescriptorFromString("O:" + user.User.Sid.String())
	check(t, err)
	text, _, _ := strings.Cut(security.String(), "S:") // Wine adds an elevated pipe's label part, which was not asked for
	if strings.Count(text, "(") != 1 || !strings.HasSuffix(text, ";"+strings.TrimPrefix(own.String(), "O:")+")") {
		t.Fatalf("the pipe's access list is %s", text)
	}
}

func TestViewerTypesAndSeesTheEnd(t *testing.T) {
	c, spec := startCmd(t)
	v, err := c.Join(t.Context(), JoinOptions{})
	check(t, err)
	defer v.Close()
	v.Type([]byte("echo by-%TERMBRIDGE_SESSION%& exit 6\r"))
	var seen strings.Builder
	for e := v.Next(); e.Kind != Ended; e = v.Next() {
		seen.Write(e.Data)
	}
	status, err := c.Status(t.Context(), 0, 0)
	check(t, err)
	if !strings.Contains(seen.String(), "by-s") || !status.Closed || status.Exit == nil || *status.Exit != 6 {
		t.Fatalf("%+v after %q", status, seen.String())
	}
	if _, err := Connect(t.Context(), spec.Dirs, spec.Name); !errors.Is(err, terminal.ErrNotFound) {
		t.Fatalf("after its end: %v", err)
	}
}

func TestShellEndsWithAKilledHolder(t *testing.T) {
	c, _ := startCmd(t)
	shell, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(c.info.Shell))
	check(t, err)
	defer func() { _ = windows.CloseHandle(shell) }()
	check(t, c.folder.killHolder())
	if event, err := windows.WaitForSingleObject(shell, uint32(testenv.Patience.Milliseconds())); event != windows.WAIT_OBJECT_0 {
		t.Fatal("the shell lives on", err)
	}
	if status, err := c.Status(t.Context(), 0, 0); err != nil || !status.Closed {
		t.Fatalf("%+v, %v", status, err)
	}
}

package desktop

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestComplete(t *testing.T) {
	dir := t.TempDir()
	answers := map[string]string{
		"/bin/launchctl getenv SSH_AUTH_SOCK": "/private/tmp/com.apple.launchd.x/Listeners\n",
		"systemctl --user show-environment":   "DISPLAY=:1\nTOKEN=secret\nSSH_AUTH_SOCK=$'/run/my agent\\'s'\nXAUTHORITY=/x\n",
	}
	run := func(_ context.Context, env []string, args ...string) string {
		if args[0] == "systemctl" && Get(env, "XDG_RUNTIME_DIR") != dir {
			return ""
		}
		return answers[strings.Join(args, " ")]
	}
	for _, c := range []struct {
		system    system
		env, want []string
	}{
		{system{"darwin", "", run}, []string{"A=1"}, []string{"A=1", "SSH_AUTH_SOCK=/private/tmp/com.apple.launchd.x/Listeners"}},
		{system{"darwin", "", run}, []string{"SSH_AUTH_SOCK=/mine"}, []string{"SSH_AUTH_SOCK=/mine"}},
		{
			system{"linux", dir, run},
			[]string{"DISPLAY=:7", "XAUTHORITY=", "XDG_RUNTIME_DIR="},
			[]string{"DISPLAY=:7", "SSH_AUTH_SOCK=/run/my agent's", "XAUTHORITY=/x", "XDG_RUNTIME_DIR=" + dir},
		},
		{system{"linux", dir + "/none", run}, []string{"A=1"}, []string{"A=1"}},
		{system{"windows", "", nil}, []string{"A=1"}, []string{"A=1"}},
	} {
		if got := c.system.complete(t.Context(), c.env); !slices.Equal(got, c.want) {
			t.Errorf("%s, %q: got %q", c.system.os, c.env, got)
		}
	}
}

func TestTerminalCommand(t *testing.T) {
	for _, c := range []struct{ system, env, installed, want string }{
		{"darwin", "", "", "/usr/bin/open -g -a Terminal"},
		{"linux", "", "xterm", "neither DISPLAY nor WAYLAND_DISPLAY is set"},
		{"linux", "DISPLAY=:0", "", "no terminal app was found; name one in TERMINAL"},
		{"linux", "DISPLAY=:0", "xterm konsole x-terminal-emulator", "x-terminal-emulator -e /bin/sh"},
		{"linux", "DISPLAY=:0 XDG_CURRENT_DESKTOP=KDE", "gnome-terminal konsole x-terminal-emulator", "konsole -e /bin/sh"},
		{"linux", "WAYLAND_DISPLAY=w XDG_CURRENT_DESKTOP=ubuntu:GNOME", "xterm gnome-terminal", "gnome-terminal -- /bin/sh"},
		{"linux", "DISPLAY=:0 TERMINAL=/opt/wezterm", "xterm /opt/wezterm", "/opt/wezterm start -- /bin/sh"},
		{"linux", "DISPLAY=:0 TERMINAL=st", "xterm st", "st -e /bin/sh"},
		{"linux", "DISPLAY=:0 TERMINAL=gone", "xterm", "xterm -e /bin/sh"},
	} {
		words, err := terminalCommand(c.system, strings.Fields(c.env), func(name string) (string, error) {
			if slices.Contains(strings.Fields(c.installed), name) {
				return name, nil
			}
			return "", &exec.Error{Name: name, Err: os.ErrNotExist}
		})
		got := strings.Join(words, " ")
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// Package desktop reaches the user's desktop from a server, which its MCP client has cut off from
// it: the variables that their own terminal would have, and a window to show a session in.
package desktop

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/shell"
)

// askLimit is far more than the system's service manager needs, unless it is stuck.
const askLimit = 2 * time.Second

// variables are those that a login gives every terminal, and that no startup file sets again.
var variables = map[string][]string{
	"darwin": {"SSH_AUTH_SOCK", "DISPLAY"},
	"linux": {
		"SSH_AUTH_SOCK", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
		"XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE", "XDG_DATA_DIRS", "XDG_CONFIG_DIRS",
	},
}

// Variables returns the names that Complete fills in on this system.
func Variables() []string { return slices.Clone(variables[runtime.GOOS]) }

// Complete returns env with those of the Variables that it lacks, as far as the system knows them.
// Windows needs none of this, since a console there starts from the user's whole logon environment.
func Complete(ctx context.Context, env []string) []string {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	return thisSystem.complete(ctx, env)
}

// A system is what Complete depends on.
type system struct {
	os         string
	runtimeDir string // where systemd makes the user's XDG_RUNTIME_DIR
	run        func(ctx context.Context, env []string, args ...string) string
}

var thisSystem = system{os: runtime.GOOS, runtimeDir: "/run/user/" + strconv.Itoa(os.Getuid()), run: output}

// output returns nothing for a program that is missing or fails.
func output(ctx context.Context, env []string, args ...string) string {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env, cmd.WaitDelay = env, askLimit
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return string(out)
}

func (s system) complete(ctx context.Context, env []string) []string {
	env = slices.Clone(env)
	missing := slices.DeleteFunc(slices.Clone(variables[s.os]), func(name string) bool { return Get(env, name) != "" })
	if len(missing) == 0 {
		return env
	}
	ask := s.askSystemd
	if s.os == "darwin" {
		ask = s.askLaunchd
	}
	known := ask(ctx, env, missing)
	for _, name := range missing {
		if value := Get(known, name); value != "" {
			env = slices.DeleteFunc(env, func(entry string) bool { return entry == name+"=" })
			env = append(env, name+"="+value)
		}
	}
	return env
}

func (s system) askLaunchd(ctx context.Context, env, names []string) []string {
	known := make([]string, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() {
			known[i] = name + "=" + strings.TrimSuffix(s.run(ctx, env, "/bin/launchctl", "getenv", name), "\n")
		})
	}
	asking.Wait()
	return known
}

// askSystemd asks the user's service manager, to which a desktop hands its variables at login.
func (s system) askSystemd(ctx context.Context, env, _ []string) (known []string) {
	dir := Get(env, "XDG_RUNTIME_DIR")
	if dir == "" && exists(s.runtimeDir) {
		dir = s.runtimeDir
		known = append(known, "XDG_RUNTIME_DIR="+dir) // systemctl needs it to find the manager
	}
	if bus := filepath.Join(dir, "bus"); dir != "" && exists(bus) {
		known = append(known, "DBUS_SESSION_BUS_ADDRESS=unix:path="+bus)
	}
	listing := s.run(ctx, slices.Concat(known, withoutEmpty(env)), "systemctl", "--user", "show-environment")
	for line := range strings.Lines(listing) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		if strings.HasPrefix(value, "$'") { // how it writes a value with a space or the like
			words, _ := shell.Fields(value, func(string) string { return "" })
			value = strings.Join(words, "")
		}
		known = append(known, name+"="+value)
	}
	return known
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// withoutEmpty drops the variables that are set to nothing.
func withoutEmpty(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.Index(entry, "=") == len(entry)-1 })
}

// Get returns a variable's last value in env.
func Get(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

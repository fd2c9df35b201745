package doctor

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"termbridge/internal/cli/install"
)

const (
	// startTimeout is twice what Codex gives a server, since npx may have to download one.
	startTimeout = 20 * time.Second
	// exitTimeout is for a server to notice that its stdin has closed.
	exitTimeout = 2 * time.Second
	// maxMessage is far past the tool list of a package with a thousand scripts.
	maxMessage = 16 << 20
)

// barePath is what a desktop app gives the servers that it starts.
func barePath(u install.User) string {
	if u.OS == "windows" {
		return u.Getenv("PATH") // apps and shells get the same one
	}
	return "/usr/bin:/bin:/usr/sbin:/sbin"
}

// clientEnv is the few variables that clients pass on, and then the entry's own.
func clientEnv(u install.User, entry install.Entry, path string) []string {
	env := []string{"PATH=" + path}
	for _, name := range []string{
		"HOME", "LOGNAME", "SHELL", "TERM", "USER",
		"APPDATA", "COMSPEC", "LOCALAPPDATA", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE",
	} {
		if value := u.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	for name, value := range entry.Env {
		env = append(env, name+"="+value)
	}
	return env
}

// A greeting is what a server says of itself.
type greeting struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	tools   int
}

// greet starts an entry as a client would, from the root folder, and lists its tools.
func greet(ctx context.Context, u install.User, entry install.Entry, path string) (greeting, error) {
	program, err := findIn(cmp.Or(entry.Env["PATH"], path), entry.Command)
	if err != nil {
		return greeting{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, entry.Args...)
	cmd.Dir, cmd.Env = string(filepath.Separator), clientEnv(u, entry, path)
	cmd.Stderr, cmd.WaitDelay = &stderr, exitTimeout
	stdin, errIn := cmd.StdinPipe()
	stdout, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return greeting{}, err
	}
	if err := cmd.Start(); err != nil {
		return greeting{}, err
	}
	// A child of the server could keep the pipe open after the server is killed.
	context.AfterFunc(ctx, func() { _ = stdout.Close() })

	hello, err := converse(stdin, stdout)
	late := ctx.Err()
	_ = stdin.Close() // the server may be gone
	kill := time.AfterFunc(exitTimeout, cancel)
	defer kill.Stop()
	ended := cmd.Wait()
	switch {
	case err == nil:
		return hello, nil
	case late != nil:
		return hello, fmt.Errorf("no answer in %v: %w", startTimeout, late)
	case errors.Is(err, io.EOF):
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		return hello, fmt.Errorf("it ended without an answer (%w) %s", cmp.Or(ended, errors.New("exit status 0")), lines[len(lines)-1])
	}
	return hello, err
}

// findIn is exec.LookPath for another PATH than ours.
func findIn(path, command string) (string, error) {
	switch {
	case command == "":
		return "", errors.New("it has no command")
	case filepath.IsAbs(command):
		return command, nil
	}
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(dir, command)); err == nil && filepath.IsAbs(found) {
			return found, nil
		}
	}
	return "", fmt.Errorf("%s is neither a full path nor in PATH", command)
}

// converse speaks the three messages by hand, which keeps an MCP client library out of the binary.
func converse(stdin io.Writer, stdout io.Reader) (greeting, error) {
	const (
		initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25",` +
			`"capabilities":{},"clientInfo":{"name":"termbridge doctor","version":"1"}}}` + "\n"
		listTools = `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" +
			`{"jsonrpc":"2.0","id":2,"method":"tools/list"}` + "\n"
	)
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxMessage)
	var reply struct {
		ID     int `json:"id"`
		Result struct {
			ServerInfo greeting   `json:"serverInfo"`
			Tools      []struct{} `json:"tools"`
		} `json:"result"`
		Error *struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	for i, request := range []string{initialize, listTools} {
		_, _ = io.WriteString(stdin, request) // if the server has ended, the read says so
		for reply.ID != i+1 {
			if !lines.Scan() {
				return greeting{}, cmp.Or(lines.Err(), io.EOF)
			}
			if json.Unmarshal(lines.Bytes(), &reply) != nil {
				return greeting{}, errors.New("it printed something other than MCP on stdout")
			}
		}
		if reply.Error != nil {
			return greeting{}, errors.New(reply.Error.Message)
		}
	}
	reply.Result.ServerInfo.tools = len(reply.Result.Tools)
	return reply.Result.ServerInfo, nil
}

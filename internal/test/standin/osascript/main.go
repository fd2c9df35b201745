// Command osascript stands in for Apple's in tests. It hands its arguments and input
// to the stand-in iTerm2, which runs the script, and prints what comes back.
package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"

	"termbridge/internal/test/standin/relay"
)

func main() {
	status, err := run()
	if err != nil {
		fmt.Fprintln(os.Stderr, "stand-in osascript:", err)
		status = 1
	}
	os.Exit(status)
}

func run() (int, error) {
	conn, err := net.Dial("unix", relay.Socket(os.Args[0]))
	if err != nil {
		return 0, err
	}
	out := json.NewEncoder(conn)
	if err := out.Encode(relay.Message{PID: os.Getpid(), Args: os.Args[1:]}); err != nil {
		return 0, err
	}
	go func() {
		buf := make([]byte, 16<<10) // a pipe's size on macOS, so long requests arrive in pieces
		for {
			n, err := os.Stdin.Read(buf)
			if out.Encode(relay.Message{Stdin: buf[:n], EOF: err != nil}) != nil || err != nil {
				return
			}
		}
	}()
	for in := json.NewDecoder(conn); ; {
		var m relay.Message
		if err := in.Decode(&m); err != nil {
			return 0, err
		}
		fmt.Print(m.Stdout)
		fmt.Fprint(os.Stderr, m.Stderr)
		if m.Exit != nil {
			return *m.Exit, nil
		}
	}
}

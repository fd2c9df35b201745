// Leakcheck is termbridge with a check for goroutines that are left at its end, in the server
// and in each holder. A report goes beside the race detector's, where the test's home finds it.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"go.uber.org/goleak"

	"termbridge/internal/cli"
)

func main() {
	status := cli.Main(os.Args[1:])
	// These wait in system calls that nothing can wake, and are meant to end with their process.
	var lifelong []goleak.Option
	for _, name := range []string{"backend/tap.(*Tap).run", "backend/tap.(*Pipe).run", "cli/viewer.window.relayInput", "cli/viewer.window.relayInput.func1"} {
		lifelong = append(lifelong, goleak.IgnoreAnyFunction("termbridge/internal/"+name))
	}
	if leak := goleak.Find(lifelong...); leak != nil {
		report := filepath.Join(os.Getenv("HOME"), fmt.Sprint("race.leak.", os.Getpid()))
		if err := os.WriteFile(report, fmt.Append(nil, os.Args, leak), 0o600); err != nil {
			panic(leak)
		}
	}
	os.Exit(status)
}

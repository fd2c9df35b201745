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
	if leak := goleak.Find(); leak != nil {
		report := filepath.Join(os.Getenv("HOME"), fmt.Sprint("race.leak.", os.Getpid()))
		if err := os.WriteFile(report, fmt.Append(nil, os.Args, leak), 0o600); err != nil {
			panic(leak)
		}
	}
	os.Exit(status)
}

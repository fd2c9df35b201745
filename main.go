// Termbridge is an MCP server that lets an AI agent work in the terminal its user is watching.
package main

import (
	"os"

	"termbridge/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}

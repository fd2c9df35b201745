// Package e2e tests the built binary as its users meet it: over MCP, with real shells, on every back end.
package e2e

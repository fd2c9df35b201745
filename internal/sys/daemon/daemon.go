// Package daemon has what the processes that outlive a server share: how one is
// started, and the owner-only socket that it listens on.
package daemon

// Package upgrade tests that what an earlier release left behind still works: its files, its hooks in
// shells that are still open, and its holders. The tests drive the built binary, and know none of its types.
package upgrade

// Package bench holds termbridge to its targets for speed and memory. "make bench" runs its
// benchmarks against the release build, and prints the tables of docs/performance.md.
package bench

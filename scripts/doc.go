// Package scripts holds the two packages that work out what to type in a project. Neither runs anything.
//
// tasks reads what a project declares for its runners: package.json, a Makefile, a justfile and the like.
// commands builds on it, and turns a key such as "test" into a stored or a built-in command.
package scripts

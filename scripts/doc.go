// Package scripts works out what to type for a project's commands and its package.json scripts.
// It never runs anything.
//
// A Config holds the named commands and the translation table; Config.Plan turns a name into a
// Plan. A Workspace holds packages and their scripts; Workspace.Script finds one, and Script.Line
// writes the call to the project's own package manager. Both write for a Target, a shell at its
// prompt, and both leave that shell as they found it.
package scripts

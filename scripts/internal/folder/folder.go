// Package folder looks for a project's files, in a folder and in those above it.
package folder

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxFolderEntries keeps a folder of a million data files from being listed whole.
const maxFolderEntries = 100_000

// A Folder is a directory with the names in it, which are asked after many times.
type Folder struct {
	Dir   string
	Names []string // sorted
}

// Open takes a folder that cannot be read for an empty one.
func Open(dir string) Folder {
	f := Folder{Dir: dir}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() { // opening a FIFO would block
		return f
	}
	file, err := os.Open(dir)
	if err != nil {
		return f
	}
	defer func() { _ = file.Close() }()              // it was only read
	f.Names, _ = file.Readdirnames(maxFolderEntries) // what was read is enough
	slices.Sort(f.Names)
	return f
}

// Path returns the path of a name in the folder.
func (f Folder) Path(name ...string) string { return filepath.Join(f.Dir, filepath.Join(name...)) }

// Matching returns the names that fit a pattern of filepath.Match.
func (f Folder) Matching(pattern string) (names []string) {
	if !strings.ContainsAny(pattern, "*?[") {
		if _, found := slices.BinarySearch(f.Names, pattern); found {
			return []string{pattern}
		}
		return nil
	}
	for _, name := range f.Names {
		if matched, _ := filepath.Match(pattern, name); matched { // the patterns are our own
			names = append(names, name)
		}
	}
	return names
}

// First returns the path of the first of these files that is here, or "".
func (f Folder) First(patterns ...string) string {
	for _, pattern := range patterns {
		if names := f.Matching(pattern); names != nil {
			return f.Path(names[0])
		}
	}
	return ""
}

// Has reports whether any of these files is here.
func (f Folder) Has(patterns ...string) bool { return f.First(patterns...) != "" }

// Mentions reports whether any of these files has this text.
func (f Folder) Mentions(text string, patterns ...string) bool {
	for _, pattern := range patterns {
		if slices.ContainsFunc(f.Matching(pattern), func(name string) bool { return Holds(f.Path(name), text) }) {
			return true
		}
	}
	return false
}

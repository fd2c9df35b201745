package jsonfile

// Target returns the file that a write to path must replace for symbolic links to survive.
func Target(path string) (string, error) { return followLinks(path) }

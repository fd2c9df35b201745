package transcript

import "os"

const lostMark, unwrittenMark, bypassedMark = ".lost", ".unwritten", ".bypassed"

// MarkKept makes a transcript exist, even if its command is to print nothing.
func MarkKept(dir string, id int) error { return mark(headPath(dir, id)) }

// Exists reports whether a command has a transcript, be it an empty one.
func Exists(dir string, id int) bool { return marked(headPath(dir, id)) }

// MarkLost records that some of a command's output could not be kept.
func MarkLost(dir string, id int) error { return mark(headPath(dir, id) + lostMark) }

func mark(path string) error {
	f, err := create(path)
	if err != nil {
		return err
	}
	return f.Close()
}

func marked(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"termbridge/internal/files/textfile"
)

// backupSuffix is longer than ".bak" so that a backup the user made is not overwritten.
const backupSuffix = ".termbridge.bak"

// A format is the language of a client's config.
type format interface {
	parse(path string, data []byte) (document, error)
	// edit saves what change does to the file, in one step and only if it did anything.
	// A missing file starts empty.
	edit(path string, change func(document) error) error
}

// A document is a parsed config. Its methods change only termbridge's entry.
type document interface {
	servers() map[string]Entry
	// projects returns, by folder, the servers that are for one project alone.
	projects() map[string]map[string]Entry
	set(field) error
	remove()
	original() []byte // nil if there was no file
	text() []byte
}

// A Config is what one of a client's files says.
type Config struct {
	// Ours are the entries that start termbridge, by name. People who come from
	// another server often keep its entry's name.
	Ours     map[string]Entry
	Replaced []Replaced
	// Loose is set if the client wants plain JSON, and the file is not.
	Loose bool
}

// LooseAdvice is what to do about a Config that is Loose.
const LooseAdvice = "save it as UTF-8 without a byte order mark, comments or trailing commas"

func (c Client) configOf(doc document) Config {
	ours := doc.servers()
	replaced, projects := findReplaced(ours, ""), doc.projects()
	for _, dir := range slices.Sorted(maps.Keys(projects)) {
		replaced = append(replaced, findReplaced(projects[dir], dir)...)
	}
	maps.DeleteFunc(ours, func(name string, e Entry) bool { return name != serverName && !e.startsUs() })
	return Config{Ours: ours, Replaced: replaced, Loose: c.strictJSON && !json.Valid(doc.text())}
}

// backUp keeps a file's old content beside it. It is owner-only, since configs hold secrets.
// Nil content means that there was no file. A read-only file is refused, since the edit would replace it regardless.
func backUp(path string, old []byte) (backup string, err error) {
	if old == nil {
		return "", nil
	}
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o222 == 0 {
		return "", fmt.Errorf("%s is read-only; make it writable, or edit it where it is managed", path)
	}
	backup = path + backupSuffix
	if err := writeFile(backup, old, 0o600); err != nil {
		return "", fmt.Errorf("cannot back up %s: %w; check that its folder is writable", path, err)
	}
	return backup, nil
}

// writeFile replaces a file in one step. A mode of 0 keeps the old one, or else is owner-only.
func writeFile(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := textfile.Replace(path, data); err != nil || mode == 0 {
		return err
	}
	return os.Chmod(path, mode)
}

func isMissing(err error) bool { return errors.Is(err, fs.ErrNotExist) }

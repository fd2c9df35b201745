package mask

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/log"

	"termbridge/internal/files/home"
	"termbridge/internal/files/textfile"
	"termbridge/internal/shell"
)

const (
	// fingerprintsFile is in a session's folder, so it lasts as long as the output in which it hides values.
	fingerprintsFile = "fingerprints"
	// variablePrintsFile has those of the shell's variables, apart, so that a flood of others cannot push them out.
	variablePrintsFile = "variables.fingerprints"
	fingerprintSize    = 8
	// shownFile is in the state folder. It outlasts the sessions, as a model's memory of a mask does.
	shownFile = "mask-shown"
)

// A Store is what is known of the user's secrets. It is shared, through the sessions' folders, with their other
// servers and the watch page. It is safe for concurrent use. A nil Store knows and keeps nothing.
type Store struct {
	dirs  home.Dirs
	off   bool
	known *known

	mu    sync.Mutex
	read  map[string]fs.FileInfo // each file as it was when last read, by path
	since int                    // how many pieces had been added when all variables were last read
	shown bool
}

// Open returns the user's Store, and reads nothing yet. With off, it hides and refuses nothing.
func Open(dirs home.Dirs, off bool) *Store { return &Store{dirs: dirs, off: off, known: newKnown()} }

// Masker returns a Masker that knows what every session has learned by now. Take one after reading the text that it is for.
func (s *Store) Masker() Masker {
	switch {
	case s == nil:
		return Masker{}
	case s.off:
		return Off
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// A flood of new secrets must not push out those of the variables.
	again := s.read == nil || s.known.added()-s.since > mostKnown/2
	if again {
		s.known.add(fingerprintsOfVariables(os.Environ())) // sessions inherit these, also those that have no hook
	}
	read := map[string]fs.FileInfo{}
	changed := func(path string) bool {
		now, err := os.Stat(path)
		read[path] = now
		then := s.read[path]
		return err == nil && (then == nil || now.Size() != then.Size() || !now.ModTime().Equal(then.ModTime()))
	}
	for _, dir := range s.dirs.SessionFolders() {
		// Variables come first: if another process has erased them, it has stored their fingerprints by then.
		if hook := (shell.Hook{Dir: dir}); changed(hook.VariablesFile()) || again {
			warnUnkept(hook.TakeVariables(func(variables []string) error {
				found := fingerprintsOfVariables(variables)
				s.known.add(found)
				return addFingerprints(filepath.Join(dir, variablePrintsFile), found)
			}))
		}
		for _, name := range []string{fingerprintsFile, variablePrintsFile} {
			if path := filepath.Join(dir, name); changed(path) || again && name == variablePrintsFile {
				stored, _ := os.ReadFile(path) // what cannot be read holds nothing
				s.known.add(decode(stored))
			}
		}
	}
	if s.read = read; again {
		s.since = s.known.added()
	}
	return Masker{known: s.known}
}

// Learn takes the values of those variables, each NAME=VALUE, whose names are secret. dir is their session's folder.
func (s *Store) Learn(dir string, variables []string) {
	if !s.off {
		found := fingerprintsOfVariables(variables)
		s.known.add(found)
		save(dir, found)
	}
}

func fingerprintsOfVariables(variables []string) []fingerprint {
	within := newKnown() // a value may be a private key, a URL or JSON
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if len(value) < pieceLength || strengthOf(strings.ToUpper(snakeCase(name))) == harmless {
			continue
		}
		Masker{known: within}.Text(value)
		if value = strings.TrimSpace(value); !strings.HasPrefix(value, `{"`) {
			within.learn([]string{value})
		}
	}
	return within.takeUnsaved()
}

// Save keeps the values that were found since the last Save in a session's folder.
func (s *Store) Save(dir string) { save(dir, s.known.takeUnsaved()) }

func save(dir string, found []fingerprint) {
	if len(found) > 0 {
		warnUnkept(addFingerprints(filepath.Join(dir, fingerprintsFile), found))
	}
}

func warnUnkept(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // the session has ended
		log.Warn("cannot keep what masking has learned", "err", err)
	}
}

// addFingerprints appends where it can, since other processes add to the file too.
func addFingerprints(path string, found []fingerprint) error {
	stored, _ := os.ReadFile(path) // missing at first
	sorted := slices.Sorted(slices.Values(decode(stored)))
	var added []byte
	for _, f := range found {
		if _, has := slices.BinarySearch(sorted, f); !has {
			added = binary.LittleEndian.AppendUint64(added, uint64(f))
		}
	}
	if added == nil {
		return nil
	}
	if torn := len(stored) % fingerprintSize; torn != 0 || len(stored)+len(added) > mostKnown*fingerprintSize {
		all := slices.Concat(stored[:len(stored)-torn], added)
		return textfile.Replace(path, all[max(len(all)-mostKnown*3/4*fingerprintSize, 0):])
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(added)
	return errors.Join(err, file.Close())
}

func decode(stored []byte) (all []fingerprint) {
	for ; len(stored) >= fingerprintSize; stored = stored[fingerprintSize:] {
		all = append(all, fingerprint(binary.LittleEndian.Uint64(stored)))
	}
	return all
}

// Shown notes that a model was given a result that hid this many secrets.
func (s *Store) Shown(count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if count == 0 || s.shown {
		return
	}
	s.shown = true
	if err := errors.Join(os.MkdirAll(s.dirs.State, 0o700), os.WriteFile(filepath.Join(s.dirs.State, shownFile), nil, 0o600)); err != nil {
		log.Warn("cannot note that a mask was shown", "err", err)
	}
}

// WritesBack reports whether text holds a mask that may stand for a secret. What a model
// read in one terminal, or from one server, it may type in another.
func (s *Store) WritesBack(text string) bool {
	if s == nil || s.off || !strings.Contains(text, Placeholder) {
		return false
	}
	_, err := os.Stat(filepath.Join(s.dirs.State, shownFile))
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shown || err == nil
}

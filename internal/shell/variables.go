package shell

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Before each prompt, a hook appends the variables that may hold secrets to this file, so that their values can be
// masked. Nothing else can see a variable that was set after the shell started. An entry is NAME=VALUE and a NUL.
const (
	variablesFile    = "variables"
	variablesScratch = "variables.names" // bash lists its variables' names through it
)

// A hook writes values of these lengths, in characters, and starts the file anew once it has written so many times.
const shortestValue, longestValue, mostNotes = "12", "8192", "100"

// secretWords are in the names of the variables that a hook writes. Package mask decides which of those are secret.
var secretWords = []string{"PASS", "_PW", "SECRET", "TOKEN", "KEY", "AUTH", "CREDENTIAL", "SALT", "PEPPER", "PSK", "_PAT", "COOKIE"}

// variablesHook returns the part of a hook that writes the file.
func variablesHook(kind Kind) string {
	var globs []string
	var places [3]string // the letters that a word has in each of its first places
	for _, word := range secretWords {
		glob := "*"
		for i, letter := range word {
			cases := string(letter) + strings.ToLower(string(letter))
			glob += "[" + cases + "]"
			if i < len(places) && !strings.Contains(places[i], cases) {
				places[i] += cases
			}
		}
		globs = append(globs, glob+"*")
	}
	return embedded("variables."+kind.Traits().Suffix, "@WORDS@", strings.Join(secretWords, "|"),
		"@GLOBS@", strings.Join(globs, "|"), "@LOOSE_GLOB@", "["+strings.Join(places[:], "][")+"]",
		"@SHORTEST@", shortestValue, "@LONGEST@", longestValue, "@MOST_NOTES@", mostNotes)
}

// VariablesFile is where TakeVariables reads from.
func (h Hook) VariablesFile() string { return filepath.Join(h.Dir, variablesFile) }

// TakeVariables gives keep each NAME=VALUE that the session's shells have written since the last call, and then
// erases them, unless keep fails. They are overwritten with NULs, since a hook may be appending to the file.
func (h Hook) TakeVariables(keep func(variables []string) error) error {
	text, _ := os.ReadFile(h.VariablesFile()) // a shell without a hook has none
	text = text[:bytes.LastIndexByte(text, 0)+1]
	variables := strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 })
	if len(variables) == 0 {
		return nil
	}
	if err := keep(variables); err != nil {
		return err
	}
	file, err := os.OpenFile(h.VariablesFile(), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	now := make([]byte, len(text))
	if n, _ := file.ReadAt(now, 0); bytes.Equal(now[:n], text) { // or the hook has started the file anew
		_, err = file.WriteAt(make([]byte, n), 0)
	}
	return errors.Join(err, file.Close())
}

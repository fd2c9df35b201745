package shell

import (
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

// VariablesFile is where Variables are read from.
func (h Hook) VariablesFile() string { return filepath.Join(h.Dir, variablesFile) }

// Variables returns each NAME=VALUE that the session's shells have had under a name that may be secret.
func (h Hook) Variables() []string {
	text, _ := os.ReadFile(h.VariablesFile()) // a shell without a hook has none
	entries := strings.Split(string(text), "\x00")
	return entries[:len(entries)-1]
}

package commands

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"termbridge/internal/files/home"
	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
	"termbridge/scripts/internal/folder"
	"termbridge/scripts/tasks"
)

// A Suggestion is what to try after a failure.
type Suggestion struct {
	Try string // a command where there is one, or else advice
	Why string
}

// The exit statuses that shells keep for these two failures.
const (
	exitNotExecutable = 126
	exitNotFound      = 127
	exitNotFoundInCmd = 9009
)

// What a failure prints.
var (
	noPythonModule = lazy.MustCompile(`No module named '?([A-Za-z_]\w*(?:\.\w+)*)`)
	noNodeModule   = lazy.MustCompile(`Cannot find (?:module|package) ['"]([^'"\n]+)['"]`)
	noProgram      = lazy.MustCompile(`(?m)(?:command not found|fish: Unknown command): (\S+)|([^\s:]+): command not found$|` +
		`sh: (?:\d+: )?([^\s:]+): not found$|'([^'\n]+)' is not recognized as`)
	noFile      = lazy.MustCompile(`(?m)no such file or directory: (.+)|[‘']?([^\s:‘’']+)[’']?: No such file or directory$`)
	refusal     = lazy.MustCompile(`(?i:permission denied|access is denied|operation not permitted)|\bE(?:ACCES|PERM)\b|not an executable file|is not executable`)
	refusedFile = lazy.MustCompile(`(?m)permission denied: (.+)|([^\s:][^:\n]*): Permission denied$`)
)

// A failure is a plan that ran, with what came of it.
type failure struct {
	Plan
	src    shell.Source
	exit   int
	output string
	// A line such as `cd api && npm test` fails in another folder than the plan's.
	in string
	cd string // the command that leads there, if there is one
}

// Suggest looks at a failure's status and output. It returns the zero value if it knows nothing.
func (p Plan) Suggest(exit int, output string) Suggestion {
	f := failure{Plan: p, src: shell.ParseSource(p.original), exit: exit, output: output, in: p.dir}
	if calls := f.src.Calls(); len(calls) > 1 && len(calls[0]) == 2 && calls[0][0].Text == "cd" {
		if dir, err := home.Folder(p.dir, unquoted(calls[0][1].Text)); err == nil {
			f.in, f.cd = dir, "cd "+calls[0][1].Text
		}
	}
	return cmp.Or(
		f.otherManager(), f.noPackage(), f.pythonManager(), f.systemPython(), f.pythonModule(), f.nodeModule(),
		f.refusal(), f.missingProgram(),
	)
}

func unquoted(word string) string { return strings.Trim(word, `'"`) }

func (f failure) quote(word string) string { return shell.Quote(f.target.Kind, word) }

// path writes a file's path as a word for a command that runs where the failure did.
func (f failure) path(dir, name string) string {
	if dir == f.in {
		return f.quote(name)
	}
	return f.quote(filepath.Join(dir, name))
}

// run suggests commands, each to follow the success of the last, for the folder of the failure.
func (f failure) run(why string, commands ...string) Suggestion {
	if f.cd != "" {
		commands = append([]string{f.cd}, commands...)
	}
	return f.line(why, shell.ParseSource(strings.Join(commands, " && ")))
}

// line suggests an edited line for the plan's folder, which it names if the session is elsewhere.
func (f failure) line(why string, s shell.Source, edits ...shell.Word) Suggestion {
	if f.dir != f.target.Cwd {
		why += " Run the suggestion in " + f.dir + "."
	}
	return Suggestion{f.target.Write(s, edits...), why}
}

// captured returns the text of whichever group of the pattern matched.
func (f failure) captured(pattern lazy.Regexp) string {
	if match := pattern.FindStringSubmatch(f.output); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

func (f failure) refusal() Suggestion {
	const why = "Permission was refused."
	switch {
	case f.exit != exitNotExecutable && !refusal.MatchString(f.output):
		return Suggestion{}
	case strings.Contains(f.output, "Permission denied (publickey"):
		return Suggestion{"Ask the user to load an ssh key that the host accepts.", why}
	}
	var programs []string
	if f.exit == exitNotExecutable { // else the file that the output names is not one that was run
		programs = append(programs, f.captured(refusedFile))
	}
	for _, words := range f.src.Calls() {
		programs = append(programs, unquoted(words[0].Text))
	}
	for _, program := range programs {
		if !strings.Contains(program, "/") || f.target.OnWindows() {
			continue
		}
		path := program
		if !filepath.IsAbs(path) {
			path = filepath.Join(f.in, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 == 0 {
			return f.run("The file lacks permission to be run.", "chmod +x "+f.quote(shell.Shorten(f.in, path)))
		}
	}
	return Suggestion{"Check the owner and permissions of the path in the output, or use one inside the project. Ask the user before raising privileges.", why}
}

// absentProgram returns the name of the program that a shell could not find, if the output gives one.
func (f failure) absentProgram() string {
	name := f.captured(noProgram)
	if name == "" && f.exit == exitNotFound {
		return f.captured(noFile)
	}
	return name
}

func (f failure) missingProgram() Suggestion {
	const why = "A program was not found."
	name := f.absentProgram()
	switch {
	case name == "" && f.exit != exitNotFound && f.exit != exitNotFoundInCmd:
		return Suggestion{}
	case name == "":
		name = "the missing program"
	case strings.ContainsAny(name, `/\`):
		return Suggestion{"Check the path " + name + " and its #! line, or build the project if that makes the file.", why}
	}
	m := tasks.ManagerFor(f.in)
	for dir := range folder.Upward(f.in) {
		if local := filepath.Join(dir, "node_modules", ".bin", name); folder.Exists(local) {
			return Suggestion{"Call it as " + f.quote(shell.Shorten(f.in, local)) + ", which is not on PATH.", why}
		}
		path := filepath.Join(dir, tasks.Manifest)
		notInstalled := !folder.Exists(dir, "node_modules") && folder.Holds(path, `ependencies"`) // of any kind, such as devDependencies
		if name != m.Program() && notInstalled && (runs(f.src, m.Program()) || folder.Holds(path, `"`+name+`"`)) {
			return f.run("The project's dependencies, which may provide "+name+", are not installed.", m.Program()+" install")
		}
	}
	return Suggestion{"Install " + name + ", or add its folder to PATH in the session.", why}
}

// MissingRunner looks at a failure's output, and says so if the shell could not find a script's
// runner. It cannot be looked for beforehand: the session's PATH is not the server's.
func MissingRunner(s tasks.Script, exit int, output string, t shell.Target) string {
	program, _, _ := s.Call(nil, t) // the script has run, so this holds
	program, _, _ = strings.Cut(program, " ")
	if (failure{exit: exit, output: output}).absentProgram() != program {
		return ""
	}
	return program + " is not installed, or is not on the session's PATH. Ask the user to install it."
}

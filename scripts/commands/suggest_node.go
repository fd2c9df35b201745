package commands

import (
	"path/filepath"
	"slices"
	"strings"

	"termbridge/internal/shell"
	"termbridge/scripts/internal/folder"
	"termbridge/scripts/tasks"
)

var managerPrograms = []string{tasks.Npm.Program(), tasks.Pnpm.Program(), tasks.Yarn.Program(), tasks.Bun.Program()}

// otherManager rewrites npm's commands for the manager that the project uses.
func (f failure) otherManager() Suggestion {
	m := tasks.ManagerFor(f.in)
	if m == tasks.Npm {
		return Suggestion{}
	}
	// The args follow the last command, unless they are rewritten with it.
	args, _ := f.target.PlaceArgs(f.src, f.args) // the plan has placed them once
	var edits []shell.Word
	var why string
	for _, words := range f.src.Calls() {
		used := programName(words[0])
		if used == m.Program() || !slices.Contains(managerPrograms, used) {
			continue
		}
		given := shell.Texts(words[1:])
		if slices.Equal(words, f.src.LastCall()) {
			given, args = append(given, f.quotedArgs()...), nil
		}
		if slices.Contains(given, "-g") || slices.Contains(given, "--global") { // it is not for the project
			return Suggestion{}
		}
		why = "This project uses " + m.Program() + ", not " + used + "."
		line := fromNpm(m, given)
		if used != tasks.Npm.Program() || line == nil || !f.src.Adjacent(words) {
			return Suggestion{"Write the command for " + m.Program() + ", and store it with setProjectCommand.", why}
		}
		edits = append(edits, shell.Word{Text: strings.Join(line, " "), Start: words[0].Start, End: words[len(words)-1].End})
	}
	if edits == nil {
		return Suggestion{}
	}
	return f.line(why, f.src, append(edits, args...)...)
}

func (f failure) quotedArgs() []string {
	quoted := slices.Clone(f.args)
	for i, arg := range quoted {
		if arg != "--" || slices.Index(f.args, arg) < i { // the first is npm's, and PowerShell's quotes would hide it
			quoted[i] = f.quote(arg)
		}
	}
	return quoted
}

// fromNpm returns the manager's words for npm's arguments, or nil if it knows of none that do the same.
func fromNpm(m tasks.Manager, args []string) []string {
	var after, operands, saveAs []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, after = args[:i], args[i+1:]
	}
	for _, arg := range args {
		switch arg {
		case "-D", "--save-dev":
			saveAs = append(saveAs, "-D")
		case "-E", "--save-exact":
			saveAs = append(saveAs, "-E")
		case "-s", "--silent", "-q", "--quiet", "-S", "--save", "--no-audit", "--no-fund", "--legacy-peer-deps":
		default:
			if strings.HasPrefix(unquoted(arg), "-") { // such as -w, without which something else would run
				return nil
			}
			operands = append(operands, arg)
		}
	}
	if len(operands) == 0 {
		return nil
	}
	line, rest := []string{m.Program()}, slices.Concat(operands[1:], after)
	switch operands[0] {
	case "ci":
		if m == tasks.YarnBerry {
			return append(line, "install", "--immutable")
		}
		return append(line, "install", "--frozen-lockfile")
	case "install", "i", "add":
		if len(rest) == 0 {
			return append(line, "install")
		}
		return slices.Concat(line, []string{"add"}, saveAs, rest)
	case "uninstall", "remove", "rm":
		return slices.Concat(line, []string{"remove"}, rest)
	case "test", "start", "stop", "restart": // bun test is not the test script
		return slices.Concat(line, []string{"run", operands[0]}, rest)
	case "run", "run-script":
		return slices.Concat(line, []string{"run"}, rest)
	}
	return nil
}

// noPackage is the likely first failure in a client that starts sessions in the home folder.
func (f failure) noPackage() Suggestion {
	if _, err := tasks.FindPackage(f.in); err == nil || !runs(f.src, managerPrograms...) || !strings.Contains(f.output, tasks.Manifest) {
		return Suggestion{}
	}
	return Suggestion{"Set options.cwd to the project's folder.", "There is no package.json in " + f.in + " or above."}
}

func (f failure) nodeModule() Suggestion {
	name := f.captured(noNodeModule)
	if name == "" {
		return Suggestion{}
	}
	// @/, ~ and # start the names that a project gives to its own folders.
	if strings.ContainsAny(name[:1], "./~#") || strings.HasPrefix(name, "@/") || strings.Contains(name, ":") {
		return Suggestion{"Check the path " + name + ", or build the project if that makes the file.", "A file is missing."}
	}
	parts := strings.Split(name, "/")
	name = parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	m, why := tasks.ManagerFor(f.in), "Node.js lacks the module "+name+"."
	for dir := range folder.Upward(f.in) {
		if folder.Holds(filepath.Join(dir, tasks.Manifest), `"`+name+`"`) {
			return f.run(why, m.Program()+" install")
		}
	}
	verb := " add "
	if m == tasks.Npm {
		verb = " install "
	}
	return f.run(why+" It is not in package.json: check the name.", m.Program()+verb+f.quote(name))
}

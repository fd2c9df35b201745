package scripts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"termbridge/internal/shell"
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

// symptoms are compiled on first use, to keep them out of the server's start-up.
var symptoms = sync.OnceValue(func() (s struct{ python, node, program, refused *regexp.Regexp }) {
	s.python = regexp.MustCompile(`No module named '?([A-Za-z_][\w]*)`)
	s.node = regexp.MustCompile(`Cannot find (?:module|package) ['"]([^'"\n]+)['"]`)
	s.program = regexp.MustCompile(`(?m)(?:command not found|Unknown command): (\S+)|([^\s:]+): (?:command )?not found$|'([^'\n]+)' is not recognized as`)
	s.refused = regexp.MustCompile(`(?i)permission denied|EACCES|EPERM|access is denied|operation not permitted|not an executable file|is not executable`)
	return s
})

// Suggest looks at a failure's status and output. It returns the zero value if it knows nothing.
func (p Plan) Suggest(exit int, output string) Suggestion {
	src := parse(p.original)
	return cmp.Or(
		p.otherManager(src), p.pythonManager(src, output), p.pythonModule(output), p.nodeModule(output),
		p.refusal(src, exit, output), p.missingProgram(exit, output),
	)
}

func (p Plan) quote(word string) string { return shell.Quote(p.target.Kind, word) }

// otherManager rewrites npm's commands for the manager that the project uses.
func (p Plan) otherManager(src source) Suggestion {
	m := managerFor(p.dir)
	if m == npm {
		return Suggestion{}
	}
	var edits []word
	for _, words := range src.calls() {
		if programName(words[0]) != "npm" || !src.adjacent(words) {
			continue
		}
		if line := m.fromNpm(texts(words[1:])); line != nil {
			edits = append(edits, word{strings.Join(line, " "), words[0].start, words[len(words)-1].end})
		}
	}
	if edits == nil {
		return Suggestion{}
	}
	return Suggestion{src.replace(edits), "This project uses " + m.program() + ", not npm."}
}

// fromNpm returns the manager's words for npm's arguments, or nil if it has none.
func (m manager) fromNpm(args []string) []string {
	if len(args) == 0 || slices.Contains(args, "-g") || slices.Contains(args, "--global") {
		return nil
	}
	line, rest := []string{m.program()}, args[1:]
	switch args[0] {
	case "ci":
		if m == yarnBerry {
			return append(line, "install", "--immutable")
		}
		return append(line, "install", "--frozen-lockfile")
	case "install", "i", "add":
		names := withoutFlags(rest)
		if len(names) == 0 {
			return append(line, "install")
		}
		if line = append(line, "add"); slices.Contains(rest, "-D") || slices.Contains(rest, "--save-dev") {
			line = append(line, "-D")
		}
		return append(line, names...)
	case "uninstall", "remove", "rm":
		return slices.Concat(line, []string{"remove"}, withoutFlags(rest))
	case "test", "start", "stop", "restart": // bun test is not the test script
		rest = args
		fallthrough
	case "run", "run-script":
		var after []string
		if i := slices.Index(rest, "--"); i >= 0 {
			rest, after = rest[:i], rest[i+1:]
		}
		return slices.Concat(line, []string{"run"}, withoutFlags(rest), after)
	}
	return nil
}

func withoutFlags(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
}

func (p Plan) pythonManager(src source, output string) Suggestion {
	if !src.runs("python", "py", "pip") && !symptoms().python.MatchString(output) {
		return Suggestion{}
	}
	managed := func(tool, try string) Suggestion {
		return Suggestion{try, fmt.Sprintf("This project's packages are managed by %s; then run its programs with `%s run`.", tool, tool)}
	}
	for dir := range upward(p.dir) {
		project := filepath.Join(dir, "pyproject.toml")
		switch {
		case exists(dir, "uv.lock"):
			return managed("uv", "uv sync")
		case exists(dir, "poetry.lock") || holds(project, "[tool.poetry"):
			return managed("poetry", "poetry install")
		case holds(project, "[tool.uv"):
			return managed("uv", "uv sync")
		case exists(dir, "Pipfile"):
			return managed("pipenv", "pipenv install")
		}
		for _, name := range []string{"environment.yml", "environment.yaml"} {
			if exists(dir, name) {
				return managed("conda", "conda env update -f "+p.path(dir, name))
			}
		}
	}
	return Suggestion{}
}

// path writes a file's path as a word for a command that runs in the plan's folder.
func (p Plan) path(dir, name string) string {
	if dir == p.dir {
		return p.quote(name)
	}
	return p.quote(filepath.Join(dir, name))
}

// distribution returns the package that provides a module, for the common ones that differ.
func distribution(module string) string {
	return cmp.Or(map[string]string{
		"yaml": "PyYAML", "PIL": "Pillow", "cv2": "opencv-python", "sklearn": "scikit-learn", "bs4": "beautifulsoup4",
		"dotenv": "python-dotenv", "dateutil": "python-dateutil", "jwt": "PyJWT", "serial": "pyserial", "attr": "attrs",
	}[module], module)
}

func (p Plan) pythonModule(output string) Suggestion {
	match := symptoms().python.FindStringSubmatch(output)
	if match == nil {
		return Suggestion{}
	}
	python := "python3"
	if p.target.system() == windows {
		python = "py"
	}
	if p.venv.has("python") {
		path := shorten(p.dir, filepath.Join(p.venv.bin, "python"))
		if python = p.quote(path); python != path && isPowerShell(p.target.Kind) {
			python = "& " + python
		}
	}
	why, name := "Python lacks the module "+match[1]+".", distribution(match[1])
	if name == "pip" {
		return Suggestion{python + " -m ensurepip", why}
	}
	for dir := range upward(p.dir) {
		if holds(filepath.Join(dir, "requirements.txt"), name) {
			return Suggestion{python + " -m pip install -r " + p.path(dir, "requirements.txt"), why}
		}
	}
	return Suggestion{python + " -m pip install " + name, why + " Check that this is its package's name."}
}

func (p Plan) nodeModule(output string) Suggestion {
	match := symptoms().node.FindStringSubmatch(output)
	if match == nil {
		return Suggestion{}
	}
	name := match[1]
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "/") || strings.Contains(name, ":") {
		return Suggestion{"Check the path " + name + ", or build the project if that makes the file.", "A file is missing."}
	}
	parts := strings.Split(name, "/")
	if name = parts[0]; strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	m, why := managerFor(p.dir), "Node.js lacks the module "+name+"."
	for dir := range upward(p.dir) {
		if holds(filepath.Join(dir, manifest), `"`+name+`"`) {
			return Suggestion{m.program() + " install", why}
		}
	}
	verb := " add "
	if m == npm {
		verb = " install "
	}
	return Suggestion{m.program() + verb + p.quote(name), why + " It is not in package.json: check the name."}
}

func (p Plan) refusal(src source, exit int, output string) Suggestion {
	if exit != exitNotExecutable && !symptoms().refused.MatchString(output) {
		return Suggestion{}
	}
	for _, words := range src.calls() {
		path := strings.Trim(words[0].text, `'"`)
		if !strings.Contains(path, "/") || p.target.system() == windows {
			continue
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(p.dir, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 == 0 {
			return Suggestion{"chmod +x " + words[0].text, "The file lacks permission to be run."}
		}
	}
	return Suggestion{
		"Check the owner and permissions of the path in the output, or use one inside the project. Ask the user before raising privileges.",
		"Permission was refused.",
	}
}

func (p Plan) missingProgram(exit int, output string) Suggestion {
	match := symptoms().program.FindStringSubmatch(output)
	if match == nil && exit != exitNotFound && exit != exitNotFoundInCmd {
		return Suggestion{}
	}
	name := "the missing program"
	if match != nil {
		name = cmp.Or(match[1:]...)
	}
	why, m := "A program was not found.", managerFor(p.dir)
	for dir := range upward(p.dir) {
		if local := filepath.Join(dir, "node_modules", ".bin", name); exists(local) {
			return Suggestion{"Call it as " + p.quote(shorten(p.dir, local)) + ", which is not on PATH.", why}
		}
		if name != m.program() && exists(dir, manifest) && !exists(dir, "node_modules") &&
			parse(p.original).runs(m.program()) && holds(filepath.Join(dir, manifest), `ependencies"`) {
			return Suggestion{m.program() + " install", "The project's dependencies, which may provide " + name + ", are not installed."}
		}
	}
	return Suggestion{"Install " + name + ", or add its folder to PATH in the session.", why}
}

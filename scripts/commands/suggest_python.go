package commands

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"termbridge/internal/files/textfile"
	"termbridge/internal/shell"
	"termbridge/scripts/internal/folder"
	"termbridge/scripts/internal/python"
)

// absentModule returns the module that Python lacks, or that of one of its tools that the shell lacks.
func (f failure) absentModule() string {
	return cmp.Or(f.captured(noPythonModule), map[string]string{
		"pytest": "pytest", "uvicorn": "uvicorn", "flask": "flask", "django-admin": "django",
	}[f.absentProgram()])
}

func (f failure) pythonManager() Suggestion {
	if !runs(f.src, "python", "py", "pip") && f.absentModule() == "" || f.absentProgram() == "uv" {
		return Suggestion{}
	}
	managed := func(tool, try string) Suggestion {
		return f.run(fmt.Sprintf("This project's packages are managed by %s; then run its programs with `%s run`.", tool, tool), try)
	}
	for dir := range folder.Upward(f.in) {
		if m := python.Manager(folder.Open(dir)); m != "" {
			return managed(m, pythonInstall(m))
		}
		for _, name := range []string{"environment.yml", "environment.yaml"} {
			if folder.Exists(dir, name) {
				return managed("conda", "conda env update -f "+f.path(dir, name))
			}
		}
	}
	return Suggestion{}
}

// systemPython answers the refusal that Homebrew's and Debian's Pythons give to pip (PEP 668).
func (f failure) systemPython() Suggestion {
	if !strings.Contains(f.output, "externally-managed-environment") {
		return Suggestion{}
	}
	_, command := f.newVenv()
	return f.run("pip may not change the system's Python. Make a virtual environment, which the next call then uses.", command)
}

// newVenv returns an environment that the next call would find, and the command that makes it.
func (f failure) newVenv() (python.Venv, string) {
	v, _ := python.VenvAt(filepath.Join(f.dir, ".venv"), f.target)
	return v, f.python(python.Venv{}) + " -m venv " + f.path(f.dir, ".venv")
}

// python returns the words that start an environment's Python, or else the system's.
func (f failure) python(v python.Venv) string {
	switch {
	case v.Bin == "" && f.target.OnWindows():
		return "py"
	case v.Bin == "":
		return "python3"
	}
	return f.target.Program(shell.Shorten(f.in, v.Program("python")))
}

// distribution returns the package that provides a module, for the common ones that differ.
func distribution(module string) string {
	return cmp.Or(map[string]string{
		"yaml": "PyYAML", "PIL": "Pillow", "cv2": "opencv-python", "sklearn": "scikit-learn", "bs4": "beautifulsoup4",
		"dotenv": "python-dotenv", "dateutil": "python-dateutil", "jwt": "PyJWT", "serial": "pyserial", "attr": "attrs",
		"distutils": "setuptools",
	}[module], module)
}

func (f failure) pythonModule() Suggestion {
	module := f.absentModule()
	if module == "" {
		return Suggestion{}
	}
	why := "Python lacks the module " + module + "."
	// In these cases pip would fetch a stranger's package of the same name.
	switch parent, _, dotted := strings.Cut(module, "."); {
	case dotted: // Python names the first part that it cannot find
		return Suggestion{"Check the name, and the version of " + parent + ", which is installed.", why}
	case module == "tkinter" || strings.HasPrefix(module, "_"):
		return Suggestion{"Install that part of Python with the system's package manager; pip does not have it.", why}
	case module == "pip" && f.venv.MadeByUv():
		return Suggestion{"Write `uv pip` in place of `python -m pip`.", why + " uv made this environment."}
	case module == "pip":
		return f.run(why, f.python(f.venv)+" -m ensurepip")
	}
	for _, dir := range []string{f.in, filepath.Join(f.in, "src")} {
		if folder.Exists(dir, module+".py") || folder.Exists(dir, module, "__init__.py") {
			return Suggestion{"Set PYTHONPATH to " + dir + " in options.env.", why + " It is the project's own."}
		}
	}
	name := distribution(module)
	for dir := range folder.Upward(f.in) {
		if !requires(filepath.Join(dir, "requirements.txt"), name) {
			continue
		}
		all := "-r " + f.path(dir, "requirements.txt")
		if f.venv.Dir != "" || !runs(f.src, pythonTools...) {
			return f.run(why, f.pipInstall(all)...)
		}
		v, command := f.newVenv() // which works even where pip may not change the system's Python
		return f.run(why, command, f.python(v)+" -m pip install "+all)
	}
	return f.run(why+" Check that this is its package's name.", f.pipInstall(name)...)
}

// pipInstall returns the commands that install into the plan's environment, which need not have pip.
func (f failure) pipInstall(what string) []string {
	python := f.python(f.venv)
	switch {
	case f.venv.Dir == "" || f.venv.Has("pip") || f.venv.Has("pip3"):
		return []string{python + " -m pip install " + what}
	case f.venv.MadeByUv():
		return []string{"uv pip install --python " + f.quote(shell.Shorten(f.in, f.venv.Dir)) + " " + what}
	}
	return []string{python + " -m ensurepip", python + " -m pip install " + what}
}

// requires reports whether a requirements file lists a package, whose name has no fixed case or joiner (PEP 503).
func requires(path, name string) bool {
	text, _ := textfile.Read(path) // an unreadable file lists nothing
	return regexp.MustCompile(`(?im)^\s*` + strings.NewReplacer("_", "[-_.]", "-", "[-_.]").Replace(name) + `(?:[^\w.-]|$)`).Match(text)
}

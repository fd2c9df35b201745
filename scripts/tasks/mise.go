package tasks

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"termbridge/internal/files/datafile"
	"termbridge/internal/shell"
	"termbridge/scripts/internal/folder"
)

// miseConfigs are mise's files in a folder; a later one overrides an earlier.
var miseConfigs = strings.Fields(`.config/mise/config.toml .config/mise/mise.toml .config/mise.toml .mise/config.toml mise/config.toml
	mise.toml .mise.toml .config/mise/config.local.toml .config/mise/mise.local.toml .config/mise.local.toml .mise/config.local.toml
	mise/config.local.toml mise.local.toml .mise.local.toml`)

// miseTaskFolders hold a program for each task.
var miseTaskFolders = strings.Fields("mise-tasks .mise-tasks .mise/tasks .config/mise/tasks mise/tasks")

// present returns the paths of those of these names, with slashes, that are in the folder.
func present(f folder.Folder, names []string) (paths []string) {
	for _, name := range names {
		top, _, _ := strings.Cut(name, "/")
		if f.Has(top) && folder.Exists(f.Path(name)) {
			paths = append(paths, f.Path(name))
		}
	}
	return paths
}

func miseFiles(f folder.Folder) (paths []string) {
	for _, dir := range present(f, []string{".config/mise/conf.d"}) {
		for _, name := range folder.Open(dir).Matching("*.toml") {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return append(paths, present(f, miseConfigs)...)
}

func findMise(f folder.Folder) string {
	return cmp.Or(slices.Concat(present(f, []string{"mise.toml"}), miseFiles(f), present(f, miseTaskFolders))...)
}

func readMise(in *reading) error {
	includes := miseTaskFolders
	for _, path := range miseFiles(in.Folder) {
		config, err := in.data(path)
		if err == nil {
			err = addMiseTasks(in, config.Get("tasks"))
		}
		if err != nil {
			return err
		}
		if own := config.Get("task_config", "includes"); own.Exists() {
			includes = own.Texts()
		}
	}
	for _, include := range includes {
		if err := includeMiseTasks(in, namedBy(in.Path("mise.toml"), include)); err != nil {
			return err
		}
	}
	return nil
}

func includeMiseTasks(in *reading, path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil //nolint:nilerr // mise passes over an include that is not there
	case info.IsDir():
		return addMisePrograms(in, path, "")
	}
	tasks, err := in.data(path)
	if err != nil {
		return err
	}
	return addMiseTasks(in, tasks)
}

func addMiseTasks(in *reading, tasks datafile.Value) error {
	for _, task := range tasks.Members() {
		run := slices.Concat(task.Texts(), task.Get("run").Texts())
		s := miseTask(task.Name, task.Value)
		s.Command = cmp.Or(summary(run...), task.Get("file").Text(), dependencySummary(task.Get("depends").Texts()))
		s.accepts = func(args []string) error { return miseRule(task.Value, run).check(args) }
		in.add(s)
	}
	return tasks.WantTable("tasks")
}

func miseTask(name string, settings datafile.Value) Script {
	return Script{
		Name: name, Description: settings.Get("description").Text(),
		aliases: settings.Get("alias").Texts(), private: settings.Get("hide").IsTrue(),
	}
}

// addMisePrograms takes each program under dir for a task, named by its path.
func addMisePrograms(in *reading, dir, prefix string) error {
	for _, name := range folder.Open(dir).Names {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		switch {
		case in.exhausted():
			return in.tooLarge()
		case err != nil || strings.HasPrefix(name, "."):
		case info.IsDir():
			in.files++ // which ends a loop of links
			if err := addMisePrograms(in, path, prefix+name+":"); err != nil {
				return err
			}
		default:
			name = prefix + strings.TrimSuffix(name, filepath.Ext(name))
			addMiseProgram(in, path, info, strings.TrimSuffix(name, ":_default"))
		}
	}
	return nil
}

func addMiseProgram(in *reading, path string, info fs.FileInfo, name string) {
	if runtime.GOOS != "windows" && info.Mode()&0o111 == 0 {
		return
	}
	text, _ := in.text(path) // a compiled program has no settings
	runsOnWindows := bytes.HasPrefix(text, []byte("#!")) || slices.Contains([]string{".bat", ".cmd", ".exe", ".ps1"}, filepath.Ext(path))
	if runtime.GOOS == "windows" && !runsOnWindows {
		return
	}
	// Its settings are lines of TOML in comments. The other lines stay as empty ones, so that errors name the right line.
	var header strings.Builder
	for line := range strings.Lines(string(text)) {
		comment := strings.TrimLeft(line, "#/: ")
		for _, mark := range []string{"MISE ", "[MISE] "} {
			if setting, ok := strings.CutPrefix(comment, mark); ok && comment != line {
				header.WriteString(strings.TrimSpace(setting))
			}
		}
		header.WriteByte('\n')
	}
	settings, err := in.parser.ParseTOML(path, []byte(header.String()))
	if err != nil {
		in.problems = append(in.problems, err)
	}
	s := miseTask(name, settings)
	s.Command, s.accepts = filepath.ToSlash(shell.Shorten(in.Dir, path)), anyText.check
	in.add(s)
}

func miseRule(task datafile.Value, run []string) argRule {
	if task.Get("file").Exists() {
		return anyText
	}
	if len(run) == 0 {
		return noArgs
	}
	template := regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	declared := regexp.MustCompile(`^\{\{\s*(arg|option|flag)\([^|]*\)\s*\}\}$`)
	undeclared := regexp.MustCompile(`\b(usage\b|(arg|option|flag)\()`)
	rule, placed, script := anyText, task.Get("usage").Exists(), ""
	for _, text := range run {
		script = template.ReplaceAllStringFunc(text, func(expression string) string {
			switch {
			case declared.MatchString(expression):
				return quotedMark
			case undeclared.MatchString(expression):
				return rawMark
			}
			return "x"
		})
		placed = placed || strings.Contains(script, quotedMark) || strings.Contains(script, rawMark)
		rule = max(rule, pastedRule(script))
	}
	if placed || strings.HasPrefix(strings.TrimSpace(script), "#!") {
		return rule
	}
	return appendedRule(strings.TrimSpace(script)) // the last script gets them
}

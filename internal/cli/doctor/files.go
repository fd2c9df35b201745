package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"termbridge/internal/files/home"
	"termbridge/scripts/commands"
	"termbridge/scripts/tasks"
)

func checkState(dirs home.Dirs) []finding {
	findings := []finding{checkFolder(dirs.State)}
	if dirs.Paused(dirs.State) {
		findings = append(findings, finding{warned, "Pause", "the agent may not type anywhere", "run `termbridge resume`"})
	}
	return findings
}

func checkFolder(dir string) finding {
	const subject, elsewhere = "State folder", "set TERMBRIDGE_HOME to a folder of your own, and run `termbridge install` again"
	nearest := dir
	info, err := os.Stat(nearest)
	for errors.Is(err, fs.ErrNotExist) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
		info, err = os.Stat(nearest)
	}
	if err == nil {
		err = tryWriting(nearest)
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // without the name of the trial file
	}
	switch {
	case err != nil:
		return finding{failed, subject, fmt.Sprintf("cannot write to %s: %v", dir, err), "make it a folder that you can write to, or " + elsewhere}
	case nearest != dir:
		return finding{verdict: passed, subject: subject, detail: dir + " will be made on first use"}
	case runtime.GOOS == "windows": // which has no modes
	case info.Mode()&0o022 != 0:
		return finding{failed, subject, dir + " can be changed by other users, who could then run commands as you", "chmod 700 that folder"}
	case info.Mode()&0o077 != 0:
		return finding{warned, subject, dir + " can be read by other users", "chmod 700 that folder"}
	}
	return finding{verdict: passed, subject: subject, detail: dir}
}

func tryWriting(dir string) error {
	f, err := os.CreateTemp(dir, ".doctor")
	if err != nil {
		return err
	}
	_, err = f.WriteString("room?")
	return errors.Join(err, f.Close(), os.Remove(f.Name()))
}

func checkProject(dir string, dirs home.Dirs) []finding {
	if _, err := os.ReadDir(dir); err != nil && home.PrivacyDenied(dir, err.Error()) {
		return []finding{{failed, "This folder", err.Error(), home.PrivacyAdvice}}
	}
	config := commands.Config{From: []string{dir}, Own: dirs.Config}
	commands, translations := config.Files()
	_, _, mapErr := config.Translate("ls", "")
	return append([]finding{
		configFinding(commands, "commands", config.CheckCommands()), configFinding(translations, "table", mapErr),
	}, checkPackage(dir)...)
}

func configFinding(path, content string, err error) finding {
	if _, statErr := os.Stat(path); errors.Is(statErr, fs.ErrNotExist) {
		return finding{verdict: skipped, subject: filepath.Base(path), detail: "none, so termbridge uses its own " + content}
	}
	return fileFinding(filepath.Base(path), path, err)
}

func checkPackage(dir string) []finding {
	const subject = "package.json"
	path, err := tasks.FindPackage(dir)
	if errors.Is(err, tasks.ErrNoPackage) {
		return []finding{{verdict: skipped, subject: subject, detail: "none at or above " + dir}}
	}
	var workspace tasks.Workspace
	if err == nil {
		workspace, err = tasks.Open(path)
	}
	var count int
	for _, p := range workspace.Packages {
		count += len(p.Scripts)
	}
	findings := []finding{fileFinding(subject, fmt.Sprintf("%s; packages: %d, scripts: %d", path, len(workspace.Packages), count), err)}
	for _, problem := range workspace.Problems {
		findings = append(findings, fileFinding("Workspace", "", problem))
	}
	return findings
}

func fileFinding(subject, detail string, err error) finding {
	if err != nil {
		return finding{failed, subject, withoutQuote(err), "mend that file; the tools that need it fail until then"}
	}
	return finding{verdict: passed, subject: subject, detail: detail}
}

package shell

import (
	"cmp"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (posix) onWindows() CommandSet { return GitBashCommands }

func (posix) respell(Kind, Source) []Word { return nil }

// wrap uses a subshell.
func (posix) wrap(t Target, j Job) string {
	var steps []string
	if j.Dir != "" {
		steps = append(steps, j.cd(t))
	}
	for _, tool := range j.tools {
		steps = append(steps, tool.bourne)
	}
	activate := j.Venv.HasActivate // which people add their own variables to
	if activate {
		j.Env = j.Env[:len(j.Env)-1] // it sets VIRTUAL_ENV itself
	}
	command := j.Command
	if j.Shape.isPlainCall() && j.Venv.Dir == "" {
		command = j.assignments() + command
	} else if len(j.Env) > 0 {
		steps = append(steps, "export "+strings.TrimSpace(j.assignments()))
	}
	if activate {
		steps = append(steps, ". "+Quote(j.Kind, filepath.ToSlash(Shorten(cmp.Or(j.Dir, t.Cwd), filepath.Join(j.Venv.Bin, "activate")))))
	} else if j.Venv.Dir != "" {
		steps = append(steps, `PATH="$VIRTUAL_ENV/`+filepath.Base(j.Venv.Bin)+`:$PATH"`)
	}
	stmt := j.Shape.only()
	if len(steps) == 0 && j.harmless() && j.Kind == t.Kind {
		return command
	}
	if stmt == nil && (j.Shape.tree == nil || strings.ContainsAny(j.Shape.text, "#\n")) {
		command += "\n" // or a comment would swallow the bracket
	}
	if len(steps) > 0 && (stmt == nil || j.Shape.has(isOr)) {
		// After a failed cd, no part of it may run.
		command = "( " + command + " )"
	}
	line := strings.Join(append(steps, command), " && ")
	if j.Kind != t.Kind {
		return "bash -c " + QuoteScript(t.Kind, line)
	}
	if strings.HasPrefix(line, "(") {
		line = " " + line // (( starts arithmetic
	}
	return "(" + line + ")"
}

func isOr(n syntax.Node) bool {
	chain, ok := n.(*syntax.BinaryCmd)
	return ok && chain.Op == syntax.OrStmt
}

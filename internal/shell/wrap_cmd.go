package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxCmdLine is where cmd cuts a line.
const maxCmdLine = 8191

func (cmd) onWindows() CommandSet { return CmdCommands }

// respell minds that cmd separates commands with &, and its file commands
// take the / in dist/app for a switch.
func (cmd) respell(_ Kind, s Source) (edits []Word) {
	s.Walk(func(n syntax.Node) {
		if stmt, ok := n.(*syntax.Stmt); ok && stmt.Semicolon.IsValid() {
			// Without a space after it, it is more likely part of a path list.
			if at := int(stmt.Semicolon.Offset()); at < len(s.text) && strings.HasPrefix(s.text[at:], "; ") {
				edits = append(edits, Word{" &", at, at + 1})
			}
		}
	})
	for _, words := range s.Calls() {
		if !slices.Contains(strings.Fields("copy del dir mkdir move rmdir type xcopy"), strings.ToLower(words[0].Text)) {
			continue
		}
		for _, w := range words[1:] {
			if !strings.HasPrefix(w.Text, "/") {
				edits = append(edits, Word{strings.ReplaceAll(w.Text, "/", `\`), w.Start, w.End})
			}
		}
	}
	return edits
}

// wrap uses a second cmd, since setlocal works only in a batch file.
func (cmd) wrap(t Target, j Job) string {
	if t.Kind == Cmd && j.bare() {
		return j.Command
	}
	var b strings.Builder
	if j.Dir != "" {
		b.WriteString(j.cd(t) + " && ")
	}
	for _, v := range j.Env {
		b.WriteString("set " + v.Name + "=" + EscapeCmd(v.Value) + "&& ") // a space would join the value
	}
	if j.Venv.Dir != "" {
		b.WriteString(`set "PATH=` + j.Venv.Bin + `;%PATH%" && `)
	}
	// cmd expands a whole line before it runs any of it, so a command that reads a variable
	// needs a cmd of its own. That also keeps all of it from running after a failed cd.
	if b.Len() > 0 && (strings.Contains(j.Shape.text, "%") || j.Shape.only() == nil || j.Shape.has(isOr)) {
		j.Command = Target{Kind: Cmd}.childCmd(j.Command)
	}
	return t.childCmd(b.String() + j.Command)
}

// childCmd relies on /s, with which cmd strips the outer quotes and takes the rest as it is.
func (t Target) childCmd(line string) string {
	switch {
	case t.Kind.IsPowerShell():
		// PowerShell adds those quotes, and escapes nothing, when a space comes first.
		return "cmd /d /s /c " + Quote(t.Kind, " "+line+" ")
	case strings.ContainsAny(line, `"%`):
		return "cmd /d /s /c " + EscapeCmd(`"`+line+`"`)
	}
	return `cmd /d /s /c "` + line + `"`
}

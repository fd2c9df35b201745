package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (powerShell) onWindows() CommandSet { return PowerShellCommands }

// respell replaces && and || for Windows PowerShell 5.1, which has neither. An if
// whose body is skipped leaves $? alone, so the line keeps the status of the last command run.
func (powerShell) respell(kind Kind, s Source) (edits []Word) {
	if kind != WindowsPS {
		return nil
	}
	s.Walk(func(n syntax.Node) {
		chain, ok := n.(*syntax.BinaryCmd)
		if !ok || chain.Op != syntax.AndStmt && chain.Op != syntax.OrStmt {
			return
		}
		test := "; if ($?) { "
		if chain.Op == syntax.OrStmt {
			test = "; if (!$?) { "
		}
		left, right := s.word(chain.X), s.word(chain.Y)
		edits = append(edits, Word{test, left.End, right.Start}, Word{" }", right.End, right.End})
	})
	return edits
}

// passHooked tells a second PowerShell whether the session has a hook on its folder, as direnv's is.
// -Command joins its arguments into one script.
const passHooked = "'$hooked =' ([int]($null -ne $ExecutionContext.InvokeCommand.LocationChangedAction)) ';' "

// wrap uses a second PowerShell: the folder and variables belong to the whole
// process, and putting them back in a finally block would lose the command's status.
func (powerShell) wrap(t Target, j Job) string {
	if j.Kind == t.Kind && j.bare() && j.Stderr == "" {
		return j.Command
	}
	var steps []string
	if j.Dir != "" {
		steps = append(steps, j.cd(t))
	}
	var fromSession string
	for _, tool := range j.tools {
		steps = append(steps, tool.powerShell)
		if strings.Contains(tool.powerShell, "$hooked") {
			fromSession = passHooked
		}
	}
	for _, v := range j.Env {
		steps = append(steps, "$env:"+v.Name+" = "+powerShellString(v.Value))
	}
	if j.Venv.Dir != "" {
		bin := `'/bin:'`
		if t.OnWindows() {
			bin = `'\Scripts;'`
		}
		steps = append(steps, "$env:PATH = $env:VIRTUAL_ENV + "+bin+" + $env:PATH")
	}
	script, separator := strings.Join(append(steps, j.Command), "; "), "; "
	if strings.Contains(j.Shape.text, "#") && t.Kind != Cmd {
		separator = "\n"
	}
	// On its own, -Command turns every failure into 1.
	script += separator + "if (!$?) { exit ($LASTEXITCODE, 1)[!$LASTEXITCODE] }"
	return fmt.Sprintf("%s -NoProfile -Command %s%s", j.Kind, fromSession, QuoteScript(t.Kind, script))
}

// manglesOnWindows spots an argument that PowerShell passes wrongly: 5.1 to every program, and
// 7 to a batch file such as npm.cmd ("Passing arguments that contain quote characters" in about_Parsing).
func manglesOnWindows(arg string) bool {
	return arg == "" || strings.ContainsAny(arg, "\"%&|<>^()\r\n") || strings.HasSuffix(arg, `\`)
}

// quoteThroughCmd quotes for cmd, to which every PowerShell passes a quoted word untouched,
// unless it thinks that a space in it is outside the quotes.
func quoteThroughCmd(arg string) (string, error) {
	quoted := Quote(Cmd, arg)
	if _, rest, ok := strings.Cut(quoted, `\"`); ok && len(strings.Fields("."+rest+".")) > 1 {
		return "", errors.New(`PowerShell cannot pass a \ before a " or % when a space follows; set shell to "cmd"`)
	}
	return Quote(PowerShell, quoted), CheckWord(Cmd, arg)
}

// isCmdlet reports whether PowerShell runs this itself, and so passes arguments as they are.
func isCmdlet(name string) bool {
	name = strings.ToLower(name)
	verb, _, hasNoun := strings.Cut(name, "-")
	verbs := "add clear compress convertto copy expand get import invoke move new out remove rename select set start stop test where write"
	return hasNoun && slices.Contains(strings.Fields(verbs), verb) ||
		strings.HasSuffix(name, ".ps1") || slices.Contains(strings.Fields("cd copy del dir echo move type"), name)
}

package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"termbridge/internal/text/lazy"
)

// needsSubshell reports whether a command could end a Bourne shell, or leave a trap in it.
// What cannot be seen from here, such as an exit in a sourced file, is caught by the hook.
func (e effects) needsSubshell(command string, where Fitting) bool {
	if e.ends || e.sourcesExec(command, where.Cwd) {
		return true
	}
	// In a subshell $$ is still the user's shell, which would get the signal without having the trap.
	return !e.signalsShell && (e.traps || !where.hookRunsExitTrap && e.sourcesExitTrap(command, where.Cwd))
}

func inSubshell(text string) string {
	if strings.ContainsAny(text, "#\n") {
		return "(\n" + text + "\n)"
	}
	return "( " + text + " )"
}

// effects are what a command does to the shell that runs it, apart from what happens in its subshells.
type effects struct {
	ends    bool // it may exit, sets an option under which a later failure would, or takes the shell off its terminal
	execs   bool // it may put a program in the shell's place
	changes bool // its folder, variables or functions
	sources bool // it runs a file in the shell itself, and that cannot be seen from here

	traps           bool // it sets or removes a trap
	trapsExit       bool
	signalsShell    bool // it has a "kill $$"
	redirectsBlock  bool // it redirects a compound command, such as a loop
	staysRedirected bool // it takes the shell off its terminal, and does not put it back

	folders []string   // where it has gone with cd
	sourced [][]string // for each file that it sources, the folders so far and then the file

	functions map[string]*syntax.Stmt // defined, and not yet called
}

var looseEnd = lazy.MustCompile(`(?:^|[;&|{\s])(?:exit\b|trap\s|set\s+-[a-z]*[eu])`)

func effectsOf(command string) effects {
	file, err := Parse(command, syntax.LangBash)
	if err != nil { // syntax that only zsh has
		return effects{ends: looseEnd.MatchString(unquoted(command, '\\')), changes: true}
	}
	e := effects{functions: map[string]*syntax.Stmt{}}
	syntax.Walk(file, e.visit)
	return e
}

func (e *effects) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.CoprocClause:
		return false
	case *syntax.Stmt:
		call, simple := node.Cmd.(*syntax.CallExpr)
		if simple && !node.Background && slices.Equal(literals(call.Args), []string{"exec"}) {
			for _, r := range node.Redirs {
				if leavesTerminal(r) {
					restores := r.Op == syntax.DplIn || r.Op == syntax.DplOut // from a copy that it saved
					e.ends, e.staysRedirected = true, !restores
				}
			}
		}
		e.redirectsBlock = e.redirectsBlock || !simple && len(node.Redirs) > 0
		return !node.Background
	case *syntax.BinaryCmd:
		if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
			syntax.Walk(node.Y, e.visit) // zsh runs the last part of a pipeline itself
			return false
		}
	case *syntax.FuncDecl:
		e.changes = true
		if node.Name != nil {
			e.functions[node.Name.Value] = node.Body
			e.traps = e.traps || node.Name.Value == "TRAPEXIT" // zsh's other way to write one
		}
		return false
	case *syntax.DeclClause, *syntax.LetClause, *syntax.ArithmCmd:
		e.changes = true
	case *syntax.CallExpr:
		e.call(literals(node.Args))
	}
	return true
}

func (e *effects) call(words []string) {
	for len(words) > 1 && (words[0] == "builtin" || words[0] == "command") {
		words = words[1:]
	}
	if len(words) == 0 {
		e.changes = true // only assignments
		return
	}
	name, args := words[0], words[1:]
	if body := e.functions[name]; body != nil {
		delete(e.functions, name)
		syntax.Walk(body, e.visit)
	}
	switch name {
	case "exit", "logout", "bye":
		e.ends = true
	case "exec":
		if len(args) > 0 && !namesShell(args) {
			e.ends = true
			e.execs = e.execs || !slices.Contains(args, "$0") // with $0, a script restarts itself in another shell
		}
	case "set", "setopt", "shopt":
		e.ends = e.ends || setsStrictOption(name, args)
	case "source", ".":
		e.sources = true
		if len(args) > 0 && len(e.sourced) < maxSourced {
			e.sourced = append(e.sourced, append(slices.Clone(e.folders), args[0]))
		}
	case "cd":
		e.folders = append(e.folders, args...)
	case "trap":
		e.traps, e.trapsExit = e.traps || setsTrap(args), e.trapsExit || trapsExit(args)
	case "kill":
		e.signalsShell = e.signalsShell || slices.Contains(args, "$$")
	case "eval":
		inner := effectsOf(strings.Join(args, " "))
		e.ends, e.traps = e.ends || inner.ends, e.traps || inner.traps
	}
	e.changes = e.changes || slices.Contains(changers, name) || name == "printf" && slices.Contains(args, "-v")
}

// changers are the builtins that change the shell, and the functions through which well-known tools do.
var changers = []string{
	"cd", "pushd", "popd", "source", ".", "unset", "alias", "read", "mapfile", "readarray", "eval", "umask", "ulimit",
	"conda", "mamba", "micromamba", "workon", "deactivate", "nvm", "fnm", "pyenv", "rbenv", "rvm", "chruby", "sdk", "module", "z",
}

// literals returns each word without its quotes. An expansion becomes "$" and any name that it has.
func literals(words []*syntax.Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		var text strings.Builder
		for node := range syntax.Preorder(word) {
			switch node := node.(type) {
			case *syntax.Lit:
				text.WriteString(strings.ReplaceAll(node.Value, `\`, ""))
			case *syntax.SglQuoted:
				text.WriteString(node.Value)
			case *syntax.ParamExp, *syntax.CmdSubst:
				text.WriteString("$")
			}
		}
		texts[i] = text.String()
	}
	return texts
}

// leavesTerminal reports whether a redirection points stdin, stdout or stderr away from the terminal.
func leavesTerminal(r *syntax.Redirect) bool {
	standard := []string{"0", "1", "2"}
	if r.N != nil && !slices.Contains(standard, r.N.Value) {
		return false
	}
	target := literals([]*syntax.Word{r.Word})[0]
	copies := r.Op == syntax.DplIn || r.Op == syntax.DplOut
	staysOn := target == "/dev/tty" || copies && slices.Contains(standard, target)
	return !staysOn
}

// namesShell reports whether exec is given another interactive shell to carry on with.
func namesShell(args []string) bool {
	for i, arg := range args {
		switch {
		case strings.Contains(arg, "$SHELL"), arg == "$0":
			return onlyOptions(args[i+1:])
		case KindOf(arg) != "":
			return Interactive(args[i:]) != ""
		}
	}
	return false
}

func setsStrictOption(builtin string, args []string) bool {
	strict := []string{"errexit", "nounset", "pipefail", "errreturn"}
	on := builtin != "set"
	for _, arg := range args {
		switch {
		case arg == "--":
			return false
		case strings.HasPrefix(arg, "+"), builtin == "shopt" && strings.HasPrefix(arg, "-") && strings.Contains(arg, "u"):
			on = false
		case strings.HasPrefix(arg, "-"):
			on = true
			if builtin != "shopt" && strings.ContainsAny(arg, "eu") {
				return true
			}
		case on && slices.Contains(strict, strings.ToLower(strings.ReplaceAll(arg, "_", ""))):
			return true
		}
	}
	return false
}

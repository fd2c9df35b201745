package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Source is a command line with its syntax tree. Lines for cmd, fish and PowerShell are read
// as bash too, which agrees with them on words, quotes and separators often enough.
type Source struct {
	text string
	tree *syntax.File // nil if it could not be parsed
	// windowsOnly is set if the tree is right only where a backslash escapes nothing.
	windowsOnly bool
}

// ParseSource reads a line. One that cannot be parsed has no commands, and is never edited.
func ParseSource(text string) Source {
	// The second try is for Windows paths, as in "C:\dir\". Both keep every offset.
	plain := strings.ReplaceAll(text, "\r\n", " \n")
	for i, try := range []string{plain, strings.ReplaceAll(plain, `\`, "/")} {
		if tree, err := Parse(try, syntax.LangBash); err == nil {
			return Source{text, tree, i > 0 || strings.HasSuffix(text, `\`)}
		}
	}
	return Source{text: text}
}

// has reports whether any node passes the test.
func (s Source) has(test func(syntax.Node) bool) (found bool) {
	s.Walk(func(n syntax.Node) { found = found || test(n) })
	return found
}

// Walk visits every node.
func (s Source) Walk(visit func(syntax.Node)) {
	if s.tree != nil {
		syntax.Walk(s.tree, func(n syntax.Node) bool {
			if n != nil {
				visit(n)
			}
			return true
		})
	}
}

// A Word is a stretch of a Source, with its quotes.
type Word struct {
	Text       string
	Start, End int
}

func (s Source) word(n syntax.Node) Word {
	end := min(int(n.End().Offset()), len(s.text))
	start := min(int(n.Pos().Offset()), end)
	return Word{s.text[start:end], start, end}
}

func (s Source) words(call *syntax.CallExpr) []Word {
	words := make([]Word, len(call.Args))
	for i, arg := range call.Args {
		words[i] = s.word(arg)
	}
	return words
}

// Calls returns the words of each simple command.
func (s Source) Calls() (calls [][]Word) {
	s.Walk(func(n syntax.Node) {
		if call, ok := n.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			calls = append(calls, s.words(call))
		}
	})
	return calls
}

// LastCall returns the words of the command that the line ends with, or nil if it ends otherwise.
func (s Source) LastCall() []Word {
	if s.tree == nil || len(s.tree.Stmts) == 0 {
		return nil
	}
	for stmt := s.tree.Stmts[len(s.tree.Stmts)-1]; stmt != nil; {
		switch cmd := stmt.Cmd.(type) {
		case *syntax.BinaryCmd:
			stmt = cmd.Y
		case *syntax.TimeClause:
			stmt = cmd.Stmt
		case *syntax.CallExpr:
			return s.words(cmd)
		default:
			return nil
		}
	}
	return nil
}

// only returns the line's one statement, unless there is more to it, such as a comment, a
// final & or a here-document. Text can safely follow such a line.
func (s Source) only() *syntax.Stmt {
	if s.tree == nil || len(s.tree.Stmts) != 1 || strings.Contains(s.text, "\n") {
		return nil
	}
	if stmt := s.tree.Stmts[0]; !stmt.Semicolon.IsValid() && s.word(stmt).Text == s.text {
		return stmt
	}
	return nil
}

// isPlainCall reports whether the line is one command that reads no variable, so that
// assignments in front of it mean the same as exported ones.
func (s Source) isPlainCall() bool {
	stmt := s.only()
	if stmt == nil || stmt.Negated {
		return false
	}
	_, isCall := stmt.Cmd.(*syntax.CallExpr)
	return isCall && !strings.ContainsAny(s.text, "$`")
}

// statefulCommands change or end the shell that runs them, in one shell or another.
var statefulCommands = strings.Fields(`. alias bind builtin cd chdir command emulate eval exec exit
	logout pop-location popd push-location pushd read return set set-location setopt shopt sl source
	trap ulimit umask unalias unset unsetopt`)

// isStateful reports whether the line might leave its shell changed.
func (s Source) isStateful() bool {
	return s.tree == nil || s.has(func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CallExpr:
			if len(n.Args) == 0 {
				return true
			}
			name := strings.ToLower(s.word(n.Args[0]).Text)
			return slices.Contains(statefulCommands, strings.Trim(name, `\'"`)) || strings.HasPrefix(name, "$")
		case *syntax.DeclClause, *syntax.FuncDecl, *syntax.ForClause, *syntax.LetClause, *syntax.ArithmCmd:
			return true
		}
		return false
	})
}

// needsBourne reports whether the line has syntax that fish lacks.
func (s Source) needsBourne() bool {
	return s.has(func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Subshell, *syntax.Block, *syntax.IfClause, *syntax.ForClause, *syntax.WhileClause,
			*syntax.CaseClause, *syntax.TestClause, *syntax.ArithmExp, *syntax.ProcSubst, *syntax.FuncDecl:
			return true
		case *syntax.CallExpr:
			return len(n.Args) == 0
		case *syntax.CmdSubst:
			return n.Backquotes
		case *syntax.ParamExp:
			return !n.Short || n.Param != nil && !syntax.ValidName(n.Param.Value)
		case *syntax.Redirect:
			return n.Hdoc != nil || n.Op == syntax.WordHdoc
		}
		return false
	})
}

// Replace puts each word's text in the place that the word gives. Insertions at one place keep their
// order. Where two overlap, the first wins.
func (s Source) Replace(edits []Word) string {
	slices.SortStableFunc(edits, func(a, b Word) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var b strings.Builder
	done := 0
	for _, edit := range edits {
		if edit.Start >= done {
			b.WriteString(s.text[done:edit.Start] + edit.Text)
			done = edit.End
		}
	}
	return b.String() + s.text[done:]
}

// Adjacent reports whether only space lies between these words, and no redirection.
func (s Source) Adjacent(words []Word) bool {
	for i := 1; i < len(words); i++ {
		if words[i].Start < words[i-1].End || strings.Trim(s.text[words[i-1].End:words[i].Start], " \t") != "" {
			return false
		}
	}
	return true
}

// Texts returns the text of each word.
func Texts(words []Word) []string {
	out := make([]string, len(words))
	for i, w := range words {
		out[i] = w.Text
	}
	return out
}

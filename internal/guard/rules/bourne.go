package rules

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
)

// readBourne reads text as bash, zsh or sh.
func readBourne(r *reading, kind shell.Kind, text string) {
	dialects := []syntax.LangVariant{syntax.LangBash}
	switch kind {
	case shell.Zsh:
		dialects = []syntax.LangVariant{syntax.LangZsh}
	case shell.POSIX: // sh is bash on one machine and dash on the next, so it is read as both
		dialects = append(dialects, syntax.LangPOSIX)
	}
	if commentBeforeBackslash.MatchString(text) {
		// The library goes on with the same command on the next line. The shells start a new one.
		r.disallow(unusual)
		defer readDialect(r, kind, commentBeforeBackslash.ReplaceAllString(text, "$1 \n"), dialects[0])
	}
	if kind == shell.Zsh && strings.Contains(text, "$[") {
		r.doubt("zsh's $[...] is not read")
	}
	if kind == shell.Zsh && flagWithoutName.MatchString(text) {
		r.doubt("zsh expands $=, $~ or $^ in it to nothing")
	}
	if joinedOperator.MatchString(text) {
		r.doubt("a backslash joins two lines in the middle of an operator")
	}
	for _, dialect := range dialects {
		readDialect(r, kind, text, dialect)
	}
}

var (
	commentBeforeBackslash = lazy.MustCompile(`(#.*\\)\n`)
	joinedOperator         = lazy.MustCompile(`[$<>(=\\]\\\n`)
	flagWithoutName        = lazy.MustCompile(`\$[=~^]+(?:[^\w=~^]|$)`)
	// hiddenSubstitution is quoted text that bash still runs where it takes it for an array's index.
	hiddenSubstitution = lazy.MustCompile("\\w\\[[^\\]]*(?:\\$\\(|`)")
	// qualifierWithCode is zsh's *(e:code:) or *(+name).
	qualifierWithCode   = lazy.MustCompile(`\([^()|]*(?:e[^\w\s)|]|\+\w)`)
	processSubstitution = lazy.MustCompile(`[<>=]\(`)
	descriptor          = lazy.MustCompile(`^(?:\d+-?|-)$`)
)

func readDialect(r *reading, kind shell.Kind, text string, dialect syntax.LangVariant) {
	file, err := shell.Parse(text, dialect)
	b := bourne{reading: r, kind: kind, fed: map[*syntax.Stmt]bool{}, oneWord: map[*syntax.ParamExp]bool{}}
	syntax.Walk(file, b.visit)
	if err != nil {
		r.doubt("its syntax is not understood: " + err.Error())
	}
	if err != nil && !errors.Is(err, shell.ErrTooDeep) {
		// Our reader for fish goes on past any fault, and the two syntaxes are alike enough for it
		// to find a command that a rule plainly names.
		readFish(r, text)
	}
}

type bourne struct {
	*reading
	kind shell.Kind
	fed  map[*syntax.Stmt]bool // the statements whose input is not the keyboard
	// oneWord holds the uses of a loop's variable whose every value is one word, also without quotes.
	oneWord map[*syntax.ParamExp]bool
}

// visit knows the syntax that an allow rule covers. Commands are found within any other as well.
func (b bourne) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case nil, *syntax.File, *syntax.CallExpr, *syntax.Word, *syntax.Subshell, *syntax.Block,
		*syntax.IfClause, *syntax.WhileClause, *syntax.TimeClause, *syntax.DblQuoted, *syntax.WordIter, *syntax.Lit:
	case *syntax.Stmt:
		b.statement(node)
	case *syntax.BinaryCmd:
		if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
			b.fed[node.Y] = true
		}
	case *syntax.Redirect:
		b.redirection(node)
	case *syntax.Assign:
		b.disallow(setsVariable)
	case *syntax.ForClause:
		b.loop(node)
	case *syntax.ParamExp:
		b.parameter(node)
	case *syntax.ArithmExp, *syntax.ArithmCmd:
		b.disallow(unusual)
		b.checkTextWithin(node)
	case *syntax.CmdSubst:
		if node.Backquotes || node.TempFile || node.ReplyVar {
			b.disallow(unusual) // shells differ on the quotes and comments within these
		}
	case *syntax.SglQuoted:
		if node.Dollar {
			b.disallow(unusual)
		}
		if hiddenSubstitution.MatchString(node.Value) {
			b.disallow("it quotes a substitution that bash may still run")
		}
	case *syntax.ExtGlob:
		b.disallow(unusual)
		if strings.ContainsAny(node.Pattern.Value, "$`") {
			b.doubt("a pattern in it may run a command")
		}
	default:
		b.disallow(unusual)
	}
	return true
}

func (b bourne) loop(loop *syntax.ForClause) {
	over, isList := loop.Loop.(*syntax.WordIter)
	if !isList || loop.Select || loop.Braces || !over.InPos.IsValid() {
		b.disallow(setsVariable)
		return
	}
	var items []word
	for _, item := range over.Items {
		items = append(items, b.build(item).words()...)
	}
	isPlainList := isPlainLoop(over.Name.Value, items)
	if !isPlainList {
		b.disallow(setsVariable)
	}
	oneWord := isPlainList && !slices.ContainsFunc(items, func(w word) bool { return !plainItem.MatchString(w.text) })
	for _, stmt := range loop.Do {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			if inner, ok := node.(*syntax.WordIter); ok && inner.Name.Value == over.Name.Value {
				b.disallow(setsVariable) // it leaves its own last value for the rest of this loop
				oneWord = false
			} else if use, ok := node.(*syntax.ParamExp); ok && isPlain(use) && use.Param.Value == over.Name.Value {
				b.oneWord[use] = oneWord
			}
			return true
		})
	}
}

func (b bourne) statement(stmt *syntax.Stmt) {
	var c command
	if b.fed[stmt] {
		c.input = &anything
	}
	for _, redirect := range stmt.Redirs {
		if input := b.input(redirect); input != nil {
			c.input = input
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case nil:
		b.disallow(unusual) // zsh runs $READNULLCMD for a redirection alone
	case *syntax.CallExpr:
		for _, arg := range cmd.Args {
			c.words = append(c.words, b.build(arg).words()...)
		}
		b.add(c)
	case *syntax.DeclClause:
		c.words = []word{{text: cmd.Variant.Value}}
		for _, arg := range cmd.Args {
			if arg.Name != nil { // a rule names the variable of export or its like, and not the value
				c.words = append(c.words, word{text: arg.Name.Value})
			} else {
				c.words = append(c.words, b.build(arg.Value).word())
			}
		}
		b.add(c)
	default:
		if c.input != nil {
			b.feedAll(cmd)
		}
	}
}

// feedAll passes a group's input on to the statements directly within it.
func (b bourne) feedAll(group syntax.Command) {
	syntax.Walk(group, func(node syntax.Node) bool {
		stmt, isStmt := node.(*syntax.Stmt)
		if isStmt {
			b.fed[stmt] = true
		}
		return !isStmt
	})
}

// input returns what a redirection gives a command to read, or nil.
func (b bourne) input(redirect *syntax.Redirect) *word {
	switch redirect.Op {
	case syntax.WordHdoc:
		return new(b.build(redirect.Word).word())
	case syntax.Hdoc, syntax.DashHdoc:
		var body wordBuilder
		if redirect.Hdoc != nil {
			b.addParts(&body, redirect.Hdoc.Parts, true)
		}
		return new(body.word())
	case syntax.RdrIn, syntax.DplIn, syntax.RdrInOut:
		return &anything
	}
	return nil
}

func (b bourne) redirection(redirect *syntax.Redirect) {
	target := b.build(redirect.Word).word()
	if redirect.N != nil && !descriptor.MatchString(redirect.N.Value) {
		b.disallow(setsVariable) // as in {name}>file
	}
	switch redirect.Op {
	case syntax.WordHdoc:
	case syntax.Hdoc, syntax.DashHdoc:
		if hasEscape := redirect.Hdoc != nil && strings.Contains(redirect.Hdoc.Lit(), `\`); hasEscape || !target.exact() {
			b.disallow(unusual) // shells differ on where such a document ends
		}
	case syntax.RdrIn:
		if !target.exact() || strings.HasPrefix(target.text, "/dev/tcp/") || strings.HasPrefix(target.text, "/dev/udp/") {
			b.disallow("it may open a network connection")
		}
	case syntax.DplIn, syntax.DplOut:
		if !descriptor.MatchString(target.text) {
			b.redirect(target, unixDiscards...)
		}
	default:
		b.redirect(target, unixDiscards...)
	}
}

func (b bourne) parameter(p *syntax.ParamExp) {
	if !isPlain(p) {
		b.disallow(unusual)
		b.checkTextWithin(p)
	}
	asPrompt := p.Exp != nil && p.Exp.Op == syntax.OtherParamOps && p.Exp.Word != nil && p.Exp.Word.Lit() == "P"
	if evaluates := p.Flags != nil && strings.ContainsAny(p.Flags.Value, "e%"); asPrompt || evaluates {
		b.doubt("it runs what a variable holds")
	}
}

// checkTextWithin looks for what the library takes for text in an expansion, and the shells
// may run, as in "${a:-'$(b)'}" and ${a:-<(b)}.
func (b bourne) checkTextWithin(expansion syntax.Node) {
	syntax.Walk(expansion, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.SglQuoted:
			if strings.ContainsAny(node.Value, "$`}\"") {
				b.doubt("shells differ on the quotes within an expansion in it")
			}
		case *syntax.Lit:
			if processSubstitution.MatchString(node.Value) {
				b.doubt("an expansion in it may run a command")
			}
		case *syntax.CmdSubst, *syntax.ParamExp, *syntax.ArithmExp:
			return node == expansion // the others get a visit of their own
		}
		return true
	})
}

// isPlain reports whether an expansion is $name or ${name}, and nothing more.
func isPlain(p *syntax.ParamExp) bool {
	marks := len("${}")
	if p.Short {
		marks = len("$")
	}
	return p.Param != nil && p.Index == nil && int(p.End().Offset()-p.Pos().Offset()) == marks+len(p.Param.Value)
}

func (b bourne) build(w *syntax.Word) *wordBuilder {
	built := &wordBuilder{}
	if w != nil {
		b.addParts(built, w.Parts, false)
	}
	return built
}

func (b bourne) addParts(w *wordBuilder, parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if quoted {
				w.quoted(inDoubleQuotes.Replace(part.Value))
			} else {
				b.addUnquoted(w, part.Value)
			}
		case *syntax.SglQuoted:
			addSingleQuoted(w, part)
		case *syntax.DblQuoted:
			w.quoted("")
			b.addParts(w, part.Parts, true)
		case *syntax.ParamExp:
			addParameter(w, part, quoted || b.oneWord[part])
		case *syntax.ExtGlob:
			w.unquoted("*")
		case *syntax.ProcSubst:
			w.quoted("/dev/fd/" + hole)
		default:
			w.unknown(!quoted)
		}
	}
}

var (
	inDoubleQuotes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`", "\\\n", "")
	tilde          = lazy.MustCompile(`^~[^/\\]*`)
)

func (b bourne) addUnquoted(w *wordBuilder, text string) {
	if b.kind == shell.Zsh {
		text = b.zshForms(w, text)
	}
	if !w.started {
		text = addTilde(w, text)
	}
	for text != "" {
		plain, rest, _ := strings.Cut(text, `\`)
		w.unquoted(plain)
		if rest == "" {
			return
		}
		w.quoted(rest[:1])
		text = rest[1:]
	}
}

// addTilde takes ~ or ~user from the start of a word, and returns the rest.
func addTilde(w *wordBuilder, text string) string {
	prefix := tilde.FindString(text)
	if prefix == "~" {
		w.quoted(homeMark)
	} else if prefix != "" {
		w.quoted(homeMark + "/../" + prefix[1:])
	}
	return text[len(prefix):]
}

// zshForms handles =name, which is that program's path, and the qualifiers of a pattern.
func (b bourne) zshForms(w *wordBuilder, text string) string {
	if strings.Contains(strings.ReplaceAll(text, `\(`, ""), "(") {
		w.pattern = true
		b.disallow(unusual)
		if qualifierWithCode.MatchString(text) || strings.ContainsAny(text, "$`") {
			b.doubt("a pattern in it may run a command")
		}
	}
	if !w.started && len(text) > 1 && text[0] == '=' {
		return "/" + text[1:]
	}
	return text
}

func addSingleQuoted(w *wordBuilder, part *syntax.SglQuoted) {
	if !part.Dollar {
		w.quoted(part.Value)
		return
	}
	// Go's escapes are among the shell's. A word with any other is left unknown.
	text, err := strconv.Unquote(`"` + strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`).Replace(part.Value) + `"`)
	if err != nil || strings.ContainsAny(text, hole+homeMark) {
		text = hole
	}
	w.quoted(text)
}

func addParameter(w *wordBuilder, p *syntax.ParamExp, quoted bool) {
	name := cmp.Or(p.Param, &syntax.Lit{}).Value
	orElse := p.Exp != nil && (p.Exp.Op == syntax.ErrorUnsetOrNull || p.Exp.Op == syntax.ErrorUnset || p.Exp.Op == syntax.DefaultUnsetOrNull)
	switch {
	case name == "HOME" && (isPlain(p) || orElse):
		w.quoted(homeMark)
	case name == "PWD" && isPlain(p) && !w.started:
		w.unquoted(".")
	default:
		w.unknown(!quoted || name == "@" || p.Index != nil || p.Flags != nil)
	}
}

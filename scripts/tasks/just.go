package tasks

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"termbridge/scripts/internal/folder"
)

func findJustfile(f folder.Folder) string {
	return f.First("[jJ][uU][sS][tT][fF][iI][lL][eE]", ".[jJ][uU][sS][tT][fF][iI][lL][eE]")
}

// justfiles are a justfile with its imports and modules.
type justfiles struct {
	*reading
	seen    map[string]bool     // files, each with its prefix
	aliases map[string][]string // by the recipe's name
}

// A justHeading is what stands above an item: a comment, and attributes.
type justHeading struct {
	doc              string
	private          bool
	forSome, forThis bool // it names systems, and this is one
	hasOptions       bool // some parameter is given as --name
}

func readJustfile(in *reading) error {
	j := justfiles{in, map[string]bool{}, map[string][]string{}}
	err := j.read(in.main, "", false)
	for i, task := range in.tasks {
		in.tasks[i].aliases = j.aliases[task.Name]
	}
	return err
}

// read takes in one file. A module's recipes have its name as their prefix.
func (j justfiles) read(path, prefix string, private bool) error {
	if j.seen[prefix+path] {
		return nil
	}
	j.seen[prefix+path] = true
	text, err := j.text(path)
	if err != nil {
		return err
	}
	lexer := &justLexer{path: path, text: string(text)}
	heading := justHeading{private: private}
	for !lexer.done() && !j.full() {
		tokens, comment, err := lexer.line()
		switch {
		case err != nil:
			return err
		case len(tokens) == 0:
			heading.doc = comment
			continue
		case tokens[0] == "[":
			heading.addAttributes(tokens)
			continue
		}
		if err := j.item(lexer, tokens, heading, prefix, private); err != nil {
			return err
		}
		heading = justHeading{private: private}
	}
	return nil
}

func (h *justHeading) addAttributes(tokens []string) {
	for i, token := range tokens {
		if i == 0 || tokens[i-1] != "[" && tokens[i-1] != "," {
			continue
		}
		switch token {
		case "private":
			h.private = true
		case "doc":
			h.doc = ""
			if i+2 < len(tokens) && isJustString(tokens[i+2]) {
				h.doc = justString(tokens[i+2])
			}
		case "long", "short":
			h.hasOptions = true
		case "linux", "macos", "unix", "windows", "android", "dragonfly", "freebsd", "netbsd", "openbsd":
			system := strings.Replace(token, "macos", "darwin", 1)
			h.forSome = true
			h.forThis = h.forThis || system == runtime.GOOS || system == "unix" && runtime.GOOS != "windows"
		}
	}
}

func (h justHeading) forThisSystem() bool { return !h.forSome || h.forThis }

func (j justfiles) item(lexer *justLexer, tokens []string, heading justHeading, prefix string, private bool) error {
	assignment, colon := slices.Index(tokens, ":="), slices.Index(tokens, ":")
	switch {
	case tokens[0] == "alias" && assignment == 2:
		target := prefix + strings.Join(tokens[3:], "")
		if !heading.private && len(j.aliases[target]) < maxTaskFiles && len(j.aliases) < maxTasks {
			j.aliases[target] = append(j.aliases[target], prefix+tokens[1])
		}
	case assignment > 0:
	case colon > 0:
		return j.addRecipe(lexer, tokens[:colon], tokens[colon+1:], heading, prefix)
	case len(tokens) > 1 && (tokens[0] == "set" || tokens[0] == "unexport"):
	case len(tokens) > 1 && (tokens[0] == "import" || tokens[0] == "mod"):
		path, err := justSource(lexer, tokens)
		if path == "" || !heading.forThisSystem() {
			return err
		}
		if tokens[0] == "import" {
			return j.read(path, prefix, private)
		}
		name := tokens[1]
		if name == "?" && len(tokens) > 2 {
			name = tokens[2]
		}
		return j.read(path, prefix+name+"::", heading.private || strings.HasPrefix(name, "_"))
	default:
		return lexer.errorAtLine("neither a recipe nor an assignment; a recipe's name ends with a colon, and its lines are indented")
	}
	return nil
}

// justSource returns the file that an import or a module names, or "" for an optional one that is missing.
func justSource(lexer *justLexer, tokens []string) (string, error) {
	last := tokens[len(tokens)-1]
	candidates := []string{last + ".just", last}
	if isJustString(last) {
		candidates = []string{justString(last)}
	}
	for _, candidate := range candidates {
		path := namedBy(lexer.path, candidate)
		info, err := os.Stat(path)
		if err == nil && info.IsDir() {
			dir := folder.Open(path)
			path = cmp.Or(dir.First("mod.just"), findJustfile(dir))
		}
		if err == nil && path != "" {
			return filepath.Clean(path), nil
		}
	}
	if tokens[1] == "?" {
		return "", nil
	}
	return "", lexer.errorAtLine(fmt.Sprintf("there is no file for %s %.200s", tokens[0], last))
}

func (j justfiles) addRecipe(lexer *justLexer, signature, dependencies []string, heading justHeading, prefix string) error {
	if signature[0] == "@" {
		signature = signature[1:]
	}
	if len(signature) == 0 || !isJustName(signature[0]) {
		return lexer.errorAtLine("a recipe's name should have only letters, digits, - and _")
	}
	if stray := cmp.Or(strayToken(signature, "= * + $"), strayToken(dependencies, "& :: *")); stray != "" {
		return lexer.errorAtLine(fmt.Sprintf("a stray %.20s in a recipe's first line", stray))
	}
	body, err := lexer.body()
	if err != nil {
		return err
	}
	name, recipe := signature[0], justRecipe{body: body, hasOptions: heading.hasOptions}
	recipe.readParameters(signature[1:])
	recipe.others = append(recipe.others, dependencies...)
	if !heading.forThisSystem() {
		return nil
	}
	s := Script{
		Name: prefix + name, Description: heading.doc, private: heading.private || strings.HasPrefix(name, "_"),
		Command: cmp.Or(strings.TrimLeft(summary(recipe.body), "@-"), dependencySummary(slices.DeleteFunc(dependencies, isNotJustName))),
		accepts: recipe.accepts,
	}
	if recipe.hasOptions { // its args cannot be counted, so just is told to run one recipe alone
		s.verb = "--one"
	}
	if recipe.usage != nil {
		s.Description += " (args: " + strings.Join(recipe.usage, " ") + ")"
	}
	j.add(s)
	return nil
}

// strayToken returns the first mark outside parentheses that is not among those allowed.
func strayToken(tokens []string, allowed string) string {
	depth, marks := 0, strings.Fields(allowed)
	for _, token := range tokens {
		switch {
		case token == "(" || token == "[":
			depth++
		case depth > 0 && (token == ")" || token == "]"):
			depth--
		case depth == 0 && len(token) <= 2 && !isJustName(token) && !isJustString(token) && !slices.Contains(marks, token):
			return token
		}
	}
	return ""
}

// A justRecipe holds what decides which args a recipe can take.
type justRecipe struct {
	parameters []string
	usage      []string // the parameters as they are shown
	variadic   bool
	hasOptions bool
	others     []string // the tokens of its defaults and dependencies
	body       string
}

func (r *justRecipe) readParameters(tokens []string) {
	depth, inDefault, variadic := 0, false, ""
	for i, token := range tokens {
		switch {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case depth > 0:
			r.others = append(r.others, token)
		case token == "=" && len(r.usage) > 0:
			inDefault = true
			r.usage[len(r.usage)-1] = "[" + strings.Trim(r.usage[len(r.usage)-1], "[]") + "]"
			continue
		case inDefault:
			r.others = append(r.others, token)
		case token == "*" || token == "+":
			r.variadic, variadic = true, token
		case isJustName(token) && (i+1 == len(tokens) || !isJustString(tokens[i+1])):
			r.parameters = append(r.parameters, token)
			r.usage = append(r.usage, map[string]string{"": token, "+": token + "...", "*": "[" + token + "...]"}[variadic])
		}
		inDefault = inDefault && token == "x" // the prefix of a shell-expanded string
	}
}

func (r justRecipe) accepts(args []string) error {
	if len(r.parameters) == 0 {
		return noArgs.check(args)
	}
	// just takes the args that are left over for more recipes to run.
	if !r.variadic && !r.hasOptions && len(args) > len(r.parameters) {
		return fmt.Errorf("takes at most these args: %s", strings.Join(r.usage, " "))
	}
	isParameter := func(name string) bool { return slices.Contains(r.parameters, name) }
	if slices.ContainsFunc(r.others, isParameter) {
		return plainWords.check(args)
	}
	names, quote := regexp.MustCompile(`[\w-]+`), regexp.MustCompile(`^\{\{\s*quote\(\s*[\w-]+\s*\)\s*\}\}$`)
	script := regexp.MustCompile(`(?s)\{\{\{\{|\{\{.*?\}\}`).ReplaceAllStringFunc(r.body, func(expression string) string {
		switch {
		case !slices.ContainsFunc(names.FindAllString(expression, -1), isParameter):
			return "x"
		case quote.MatchString(expression):
			return quotedMark
		}
		return rawMark
	})
	return pastedRule(script).check(args)
}

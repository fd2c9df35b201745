package mask

import (
	"strings"
	"unicode"
)

// A setting is a name and its value: in env, YAML, JSON, INI or XML text, a query, a connection string,
// a command's flags, or source code.
type setting struct {
	name       string
	strength   strength
	before     string // the line up to the name, as far as reach
	separator  string // with the spaces around it
	quoted     bool
	value      string
	after      string // the line past the value and its quote
	lineLength int
	near       neighbours
}

// reach is how many bytes before and after a name are looked at, so that a long line is not read once for each name.
const reach = 200

var (
	// separator follows the name and any quote or bracket that closes it.
	separator = compile(`^["'](=>)|^(?:\\?["']\]?|\])?([ \t]*(?::=|=> |\?=|[=:])[ \t]*)|^["'](, *)["']|^(>)|^( +)`)
	// margin is what may stand before the first word of a file's line: grep's prefix, a line number, a comment's or a diff's mark.
	margin = compile(`^(?:\S+[:-]\d+[:-]|\S*[./]\S*:|\s*\d+[\t:]|\S+ +\| )?[\s#;<>+-]*["'\[]?$`)
	// declares is the start of a command whose next two words are a variable and its value.
	declares = compile(`(?:\bENV|\b(?i:setenv)|\bsetx|\bset(?: -\w+)*|#define) +$`)
	// defines is the start of a call whose two arguments are a constant and its value.
	defines = compile(`(?:define\( ?'|etenv\(")$`)
	// inPath comes before a name whose colon assigns nothing: in a::b, an ARN, ${PASSWORD:?unset} or /etc/passwd:.
	inPath = compile(`(?:::|\barn:[^ "'=]*|\$\{|/)$`)
	// A value with no quotes ends at wordEnd in a file's line, and at fieldEnd within a query, a connection string or a string.
	wordEnd  = compile(`;?\s|;$`)
	fieldEnd = compile(`\s|[;&](?:[A-Za-z][\w .-]*=|\s|&|$|["'])|\\[nr"]|["'` + "`" + `](?:$|[\s,;)\]}>])`)
	lineEnd  = compile(`^(?:\s*$|\s+[#;])`)
	// commandGoesOn tells a flag in a command from one in a sentence, by what follows its value.
	commandGoesOn = compile(`^\s*(?:$|[-|&;\\>])`)
	moreCode      = compile(`^[\w.+!-]+(?:[,;][a-zA-Z_]+(?:$|[.=(_])|[()])`)
	// connection is a field that only a connection string has. A value there ends at the next field, or is in braces.
	connection      = compile(`(?i)\b(?:server|data source|host|database|initial catalog|user id|uid|driver|dsn)=[^;]*;|;\s*(?:server|data source|host|database|initial catalog|user id|uid)=`)
	connectionValue = compile(`^\{(?:[^}]|\}\})*[ ;](?:[^}]|\}\})*\}|^[\w!@%^*.-]+(?: [\w!@%^*.-]+)+(?:;|$|["'])`)
)

// namedSecrets finds the values that their names show to be secrets.
func namedSecrets(line string, near neighbours) (spans []span) {
	for at := 0; at < len(line); {
		start := at
		for at < len(line) && isNameByte(line[at]) {
			at++
		}
		if at == start {
			at++
			continue
		}
		strength := strengthOf(withQualifier(line, start, at))
		if strength == harmless {
			continue
		}
		s := setting{name: line[start:at], strength: strength, before: line[max(start-reach, 0):start], lineLength: len(line), near: near}
		found := s.read(line, at)
		isSecret := found.end != 0 && s.isSecret()
		if isSecret {
			spans = append(spans, span{start: found.start, end: found.start + len(s.value)})
		}
		if apart, ok := secretApart(line, start, at, strength); ok && (!isSecret || apart.start > found.end) {
			spans, at = append(spans, apart), apart.end
		} else if isSecret || len(s.value) >= reach { // a shorter value may hold a setting of its own
			at = found.end
		}
	}
	return spans
}

// withQualifier returns a name or, if that says little by itself, the two words that it ends, as in "API key".
func withQualifier(line string, start, end int) string {
	name := line[start:end]
	needsQualifier := strings.EqualFold(name, "key") || strings.EqualFold(name, "keys") || strings.EqualFold(name, "phrase")
	if before, ok := strings.CutSuffix(line[:start], " "); ok && needsQualifier {
		return before[len(strings.TrimRightFunc(before, unicode.IsLetter)):] + "_" + name
	}
	return name
}

func isNameByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

// read takes what follows the name, which ends at end. It returns the value's span, which is zero if there is none.
func (s *setting) read(line string, end int) span {
	rest := line[end:min(end+reach, len(line))]
	found := group(separator, rest, end)
	if s.separator = found.in(line); s.separator == "" || !s.assigns() {
		return span{}
	}
	value, quoted := literalAt(line, found.end)
	if s.quoted = quoted; quoted {
		s.after = line[min(value.end+value.start-found.end, len(line)):] // the closing quote is as long as the opening one
	} else {
		value = span{start: found.end, end: found.end + s.bareLength(line[found.end:])}
		s.after = line[value.end:]
	}
	s.value = value.in(line)
	return value
}

// assigns rules out the separators that mostly mean something else.
func (s *setting) assigns() bool {
	switch strings.TrimSpace(s.separator) {
	case "":
		return strings.HasPrefix(s.name, "--") || isCapitals(s.name) && declares.MatchString(s.before)
	case ",":
		return isCapitals(s.name) && defines.MatchString(s.before)
	case ">":
		return strings.HasSuffix(s.before, "<")
	case "=":
		return !strings.HasSuffix(s.before, "${")
	}
	isTestResult := s.name == "PASS"
	return !isTestResult && !inPath.MatchString(s.before)
}

// bareLength returns the length of the value, with no quotes, that text starts with.
func (s *setting) bareLength(text string) int {
	if s.separator == ">" {
		value, _, closed := strings.Cut(text, "<")
		s.quoted = closed // an XML element holds data, as a string does
		return len(value)
	}
	if spaced := s.spaced(text[:min(len(text), reach)]); spaced != "" {
		return len(spaced)
	}
	ending := fieldEnd
	mayBeField := s.separator == "=" && !s.isVariable() || strings.HasSuffix(s.before, `"`)
	if !mayBeField && s.startsLine() {
		ending = wordEnd
	}
	if at := ending.FindStringIndex(text); at != nil {
		return at[0]
	}
	return len(text)
}

// spaced returns the value that text starts with, if that has no quotes and yet goes on past a space.
func (s *setting) spaced(text string) string {
	switch {
	case s.strength != strong && !shortForPassword.MatchString(s.name):
		return ""
	case s.inConnectionString(text):
		return strings.TrimRight(connectionValue.FindString(text), `;"'`)
	case !strings.ContainsAny(s.separator, ":=") || !s.startsLine() && !phraseName.MatchString(s.name):
		return ""
	}
	words := group(phrase, text, 0).in(text)
	if words == "" && phraseName.MatchString(s.name) && s.startsLine() {
		words = strings.TrimSpace(text) // a passphrase may hold any punctuation
	}
	first, _, _ := strings.Cut(words, " ")
	switch {
	case s.separator == "=" && s.isCommand(words):
		return ""
	case s.separator == "=" && (s.isVariable() || !isPasswordLike(first)), s.isPassphrase(words):
		return words
	}
	return ""
}

func (s *setting) inConnectionString(rest string) bool {
	return s.separator == "=" && !isCapitals(s.name) && connection.MatchString(s.before+rest[:min(len(rest), reach)])
}

func (s *setting) startsLine() bool { return len(s.before) < reach && margin.MatchString(s.before) }

func (s *setting) fillsLine() bool { return s.startsLine() && lineEnd.MatchString(s.after) }

// isMinified reports whether the value runs on into more code, in a very long line.
func (s *setting) isMinified() bool {
	const longestOrdinaryLine = 1000
	return s.lineLength > longestOrdinaryLine && moreCode.MatchString(s.value)
}

// isVariable reports whether the setting is written as the environment has it.
func (s *setting) isVariable() bool {
	return isCapitals(s.name) && (s.separator == "=" || s.separator == ": " || strings.TrimSpace(s.separator) == "")
}

func (s *setting) isSecret() bool {
	isEnvironment := s.isVariable() && s.separator == "="
	isGoDeclaration := strings.Contains(s.separator, ":=") && !isCapitals(s.name) // make's names are in capitals
	isWhole := (s.quoted || s.fillsLine()) && !strings.HasSuffix(s.value, ",") && !strings.HasPrefix(s.value, "${")
	switch {
	case !s.quoted && (isGoDeclaration || s.isMinified()):
		return false
	case isVocabulary(strings.TrimRight(s.value, ",;")) && !isEnvironment:
		return false
	case !s.quoted && strings.HasPrefix(s.value, "{") && s.inConnectionString(s.after) && strings.ContainsAny(s.value, " ;"):
		return true
	case isWhole && isGenerated(s.value):
		return true
	case !isValue(s.value) || strings.ContainsAny(s.value[:1], "=`"):
		return false
	case s.quoted:
		return s.isSecretString()
	case isEnvironment && !strings.HasSuffix(s.value, ","):
		return s.isSecretVariable() && (!isCode(s.value) || !strings.ContainsAny(s.value, `"'.`))
	case strings.Contains(s.value, " "):
		return s.inConnectionString(s.after) || s.isPassphrase(s.value)
	}
	return s.isSecretWord()
}

// isSecretVariable needs less of a value than the others do, since the environment holds no code.
func (s *setting) isSecretVariable() bool {
	const shortestToken = 8
	token := strings.HasSuffix(s.name, "_TOKEN") && len(s.value) >= shortestToken && strings.ContainsFunc(s.value, unicode.IsLetter)
	password := strings.HasSuffix(s.name, "_PASS") && !isPlainWords(s.value) && len(s.value) > len("1024") // RENDER_PASS=shadow is none
	afterUser := s.value[strings.IndexAny(s.value, ":/")+1:]
	login := strings.HasSuffix(s.name, "_AUTH") && afterUser != s.value && (isPasswordLike(afterUser) || isGenerated(afterUser))
	return s.strength == strong || token || password || login || isRandom(s.value)
}

func (s *setting) isSecretString() bool {
	// In "password=" + p + "&", the quote ends a string rather than starts one.
	isBetweenStrings := strings.ContainsAny(s.value[:1], " ,;:)]}") || s.value[0] == '+' && strings.HasSuffix(s.value, "+")
	startsLongerString := strings.HasPrefix(s.after, " +") && !isRandom(s.value)
	switch {
	case isBetweenStrings || startsLongerString:
		return false
	case s.isVariable() && s.separator != ": ":
		return s.isSecretVariable()
	case strings.Contains(s.value, " "):
		return s.isPassphrase(s.value)
	case s.strength == weak && (s.name != "pwd" || strings.ContainsAny(s.value, `/\`)):
		return isRandom(s.value)
	}
	return !isLabel(s.name, s.value) && !repeatsName(s.name, s.value)
}

// repeatsName reports whether a value is its own name over again, as a constant's or a label's often is.
func repeatsName(name, value string) bool {
	name, value = snakeCase(name), snakeCase(value)
	return strings.HasSuffix(name, value) || strings.HasSuffix(value, "_"+name) || strings.HasPrefix(value, name+":")
}

// isSecretWord judges a value with no quotes, which in source code is an expression.
// It takes the punctuation of the text around it off the value.
func (s *setting) isSecretWord() bool {
	punctuation := ",;:"
	if strings.ContainsAny(s.before, "([{") {
		punctuation += ")]}"
	}
	bare := strings.TrimRight(s.value, punctuation)
	core := strings.TrimRight(s.value, ",;:)]}")
	wholeLine := s.fillsLine()
	inQuery := s.separator == "=" && len(s.before) > 0 && strings.ContainsAny(s.before[len(s.before)-1:], "?&;")
	switch {
	case !isValue(core) || isCode(s.value) || isCode(core):
		return false
	case inQuery:
		return s.strength == strong || strings.EqualFold(s.name, "pwd") || isRandom(s.value)
	case namesSecret(core) && !s.isVariable():
		return false
	case bare != s.value && (identifier.MatchString(bare) || !wholeLine):
		s.value = bare
		return isRandom(bare) && !identifier.MatchString(bare) && (s.strength == strong || looksRandom(bare))
	case s.strength == weak:
		return isRandom(s.value) || wholeLine && s.isVariable() && s.isSecretVariable()
	case s.separator == "=":
		return s.value != s.name && s.value != "Password"
	case strings.HasPrefix(s.name, "--"):
		inProse := !hasDigit(s.value) && !commandGoesOn.MatchString(s.after)
		return !strings.HasPrefix(s.value, "-") && s.separator == " " && !s.startsLine() && !inProse
	case !wholeLine && !s.isVariable():
		endsMessage := s.separator == ": " && strings.HasSuffix(s.before, " ") && lineEnd.MatchString(s.after) // "Admin password: hunter2"
		return endsMessage && isPasswordLike(s.value) || isRandom(s.value) && !identifier.MatchString(s.value)
	case s.isVariable():
		return wholeLine || strings.TrimSpace(s.separator) == "" || isRandom(s.value)
	}
	return s.isSecretLine()
}

// isSecretLine judges a line of YAML or INI, which a line of code can look just like.
func (s *setting) isSecretLine() bool {
	indented := strings.HasSuffix(s.before, "\t") || strings.HasSuffix(s.before, "  ")
	isOwnName := strings.HasSuffix(s.name, "."+s.value) || strings.EqualFold(s.name, s.value) // a variable or a label
	isDefaultPassword := s.name == s.value && s.separator == ": "                             // as in "password: password"
	isReference := referenceName.MatchString(s.name) && isPlainWords(s.value) && !looksRandom(s.value)
	switch {
	case isOwnName && !isDefaultPassword, isReference && !strings.Contains(s.value, "secret"):
		return false
	case indented && strings.Contains(s.separator, "="):
		return isRandom(s.value) && !identifier.MatchString(s.value)
	}
	return true
}

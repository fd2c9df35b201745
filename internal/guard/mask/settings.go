package mask

import (
	"strings"
	"unicode"
)

// A setting is a name and its value: in env, YAML, JSON, INI or XML text, a query, a connection string,
// a command's flags, or source code.
type setting struct {
	name      string
	strength  strength
	before    string // the line up to the name
	separator string // with the spaces around it
	quoted    bool
	value     string
	after     string // the line past the value and its quote
}

// reach is how far back the start of a line is looked for, which keeps a long line from being read once for each name.
const reach = 200

var (
	// separator follows the name and any quote or bracket that closes it.
	separator = lazy(`^["'](=>)|^(?:\\?["']\]?|\])?([ \t]*(?::=|=> |\?=|[=:])[ \t]*)|^["'](, *)["']|^(>)|^( +)`)
	// margin is what may stand before the first word of a file's line: grep's prefix, a line number, a comment's or a diff's mark.
	margin = lazy(`^(?:\S+[:-]\d+[:-]|\S*[./]\S*:|\s*\d+[\t:]|\S+ +\| )?[\s#;<>+-]*["'\[]?$`)
	// declares is the start of a command whose next two words are a variable and its value.
	declares = lazy(`(?:\bENV|\bsetenv|\bsetx|\bset(?: -\w+)*|#define) +$`)
	// A value with no quotes ends at wordEnd in a file's line, and at fieldEnd within a query, a connection string or a string.
	wordEnd  = lazy(`;?\s|;$`)
	fieldEnd = lazy(`\s|[;&](?:[A-Za-z][\w .-]*=|\s|&|$|["'])|\\[nr"]|["'` + "`" + `](?:$|[\s,;)\]}>])`)
	lineEnd  = lazy(`^(?:\s*$|\s+[#;])`)
	// commandGoesOn tells a flag in a command from one in a sentence, by what follows its value.
	commandGoesOn = lazy(`^\s*(?:$|[-|&;\\>])`)
	moreCode      = lazy(`^[\w.+!-]+(?:[,;][a-zA-Z_]+(?:$|[.=(_])|[()])`)
	// phrase is several words that fill a line, and prose tells a message or code from them.
	phrase = lazy(`^([^\s#=(){}[\]<>|,;:"'$` + "`" + `]+(?: [^\s#=(){}[\]<>|,;:"'$` + "`" + `]+){1,9})(?:\s*$|\s+#)`)
	prose  = lazy(`(?i)\.$|(?:^| )(?:[-+*/%&?\\]+|a|an|the|this|is|are|was|be|not?|of|for|to|in|on|as|or|and|if|with|from|must|should|can|cannot|too|please|new|await|use[ds]?|optional|required|invalid|incorrect|missing|denied|failed|failure|error|unknown|changed|updated|expired|string|str|none)(?: |$)`)
	// thenCommand is a phrase whose first word is a whole token, or that goes on with a flag, a path or a well-known program.
	thenCommand = lazy(`^\S{20,} | [-./~\\&]|^\S+ (?:\S*/|\S+\.(?:sh|py|js)\b|(?:psql|pg_\w+|mysql\w*|redis-cli|mongosh|npm|npx|pnpm|yarn|node|bun|deno|python3?|uv|pytest|ruby|rails|bundle|php|java|mvn|gradle|dotnet|go|cargo|make|just|docker|kubectl|helm|terraform|aws|gh|git|curl|sshpass|restic|sudo|env|exec|bash|sh)(?: |$))`)
	// connection is a field that only a connection string has. A value there ends at the next field, or is in braces.
	connection      = lazy(`(?i)\b(?:server|data source|host|database|initial catalog|user id|uid|driver|dsn)=[^;]*;|;\s*(?:server|data source|host|database|initial catalog|user id|uid)=`)
	connectionValue = lazy(`^\{(?:[^}]|\}\})*[ ;](?:[^}]|\}\})*\}|^[\w!@%^*.-]+(?: [\w!@%^*.-]+)+(?:;|$|["'])`)
	// fourGroups is how Google shows an app password.
	fourGroups = lazy(`^[a-z]{4}(?: [a-z]{4}){3}\r?$`)
)

// namedSecrets finds the values that their names show to be secrets.
func namedSecrets(line string) (spans []span) {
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
		s, found := readSetting(line, start, at, strength)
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

// withQualifier returns a name or, if that is only "key", the two words that it ends, as in "API key".
func withQualifier(line string, start, end int) string {
	if !strings.EqualFold(line[start:end], "key") || start == 0 || line[start-1] != ' ' {
		return line[start:end]
	}
	first := start - 1
	for first > 0 && isAlphanumeric(line[first-1]) {
		first--
	}
	return line[first:start-1] + "_key"
}

func isNameByte(c byte) bool {
	return c < unicode.MaxASCII && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))) || c == '_' || c == '-' || c == '.'
}

// readSetting reads what follows a name. The span of its value is zero if it has none.
func readSetting(line string, start, end int, strength strength) (setting, span) {
	s := setting{name: line[start:end], strength: strength, before: line[:start]}
	match := separator().FindStringSubmatchIndex(line[end:min(end+reach, len(line))])
	if match == nil {
		return s, span{}
	}
	at := end
	for group := 2; group < len(match); group += 2 {
		if match[group] >= 0 {
			s.separator, at = line[end+match[group]:end+match[group+1]], end+match[group+1]
		}
	}
	if !s.assigns() {
		return s, span{}
	}
	at += s.readValue(line[at:])
	return s, span{start: at, end: at + len(s.value)}
}

// assigns rules out the separators that mostly mean something else.
func (s *setting) assigns() bool {
	near := s.before[max(len(s.before)-reach, 0):]
	switch strings.TrimSpace(s.separator) {
	case "":
		return strings.HasPrefix(s.name, "--") || isCapitals(s.name) && declares().MatchString(near)
	case ",": // as in define('DB_PASSWORD', '...')
		return isCapitals(s.name) && (strings.HasSuffix(near, "define('") || strings.HasSuffix(near, `etenv("`) || strings.HasSuffix(near, "define( '"))
	case ">":
		return strings.HasSuffix(near, "<")
	}
	if s.separator == ":" && (strings.HasSuffix(near, "::") || strings.HasPrefix(near[strings.LastIndexAny(near, ` "'=`)+1:], "arn:")) {
		return false // a path in Rust or C++, or an ARN
	}
	if s.name == "PASS" && s.separator != "=" {
		return false // a test's result
	}
	// ${PASSWORD:?unset} and /etc/passwd: are no settings, but npm's //host/:_authToken= is.
	return !strings.HasSuffix(near, "${") && (!strings.HasSuffix(near, "/") || s.separator == "=")
}

// readValue takes the value from the start of text, and returns the length of its opening quote.
func (s *setting) readValue(text string) int {
	if inside, ok := literalAt(text, 0); ok {
		s.quoted, s.value, s.after = true, text[inside.start:inside.end], text[min(inside.end+inside.start, len(text)):]
		return inside.start
	}
	end := len(text)
	switch {
	case s.separator == ">":
		value, _, closed := strings.Cut(text, "<")
		s.quoted, end = closed, len(value)
	case s.startsLine() && (phraseName().MatchString(s.name) || fourGroups().MatchString(text)):
		end = len(strings.TrimSpace(text))
	case s.spaced(text) != "":
		end = len(s.spaced(text))
	default:
		ending := fieldEnd
		if s.startsLine() && (s.isVariable() || s.separator != "=") && !strings.HasSuffix(s.before, `"`) {
			ending = wordEnd
		}
		if at := ending().FindStringIndex(text); at != nil {
			end = at[0]
		}
	}
	s.value, s.after = text[:end], text[end:]
	return 0
}

// spaced returns the value that text starts with, if it holds a space or the like. In NAME=two words, env and
// dotenv mean one value and a shell means a command. It counts as a value unless it looks like a command.
func (s *setting) spaced(text string) string {
	near := text[:min(len(text), reach)]
	switch {
	case s.strength != strong && !strings.EqualFold(s.name, "pwd"):
	case isCapitals(s.name) && s.separator == "=" && s.name != "PWD":
		if m := phrase().FindStringSubmatch(near); m != nil && s.startsLine() && !thenCommand().MatchString(m[1]) {
			return m[1]
		}
	case s.separator == "=" && (connection().MatchString(s.before[max(len(s.before)-reach, 0):]) || connection().MatchString(near)):
		return strings.TrimRight(connectionValue().FindString(near), `;"'`)
	case (s.name == "Password" || s.name == "passwd") && strings.HasPrefix(s.separator, ":"): // a prompt or a program, and then a message
	case s.startsLine() && strings.ContainsAny(s.separator, ":=") && (s.separator != "=" || strings.ContainsAny(s.name, ".-")):
		if m := phrase().FindStringSubmatch(near); m != nil && !prose().MatchString(m[1]) && !sentence().MatchString(m[1]) {
			return m[1]
		}
	}
	return ""
}

// closingQuote returns where a string ends, or its length if it was cut off.
func closingQuote(text, quote string) int {
	for i := 0; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], quote):
			return i
		case text[i] == '\\':
			i++
		}
	}
	return len(text)
}

func (s *setting) startsLine() bool { return len(s.before) < reach && margin().MatchString(s.before) }

func (s *setting) fillsLine() bool { return s.startsLine() && lineEnd().MatchString(s.after) }

// isMinified reports whether the value runs on into more code, in a line with hardly a space.
func (s *setting) isMinified() bool {
	const shortestLine = 1000
	return len(s.before)+len(s.value)+len(s.after) > shortestLine && moreCode().MatchString(s.value)
}

// isVariable reports whether the setting is written as the environment has it.
func (s *setting) isVariable() bool {
	return isCapitals(s.name) && (s.separator == "=" || s.separator == ": " || strings.TrimSpace(s.separator) == "")
}

func (s *setting) isSecret() bool {
	isEnvironment := s.isVariable() && s.separator == "="
	switch {
	case !s.quoted && strings.Contains(s.separator, ":=") && !isCapitals(s.name): // Go, not make
		return false
	case !s.quoted && s.isMinified():
		return false
	case isVocabulary(strings.TrimRight(s.value, ",;")) && !isEnvironment:
		return false
	case !s.quoted && strings.HasPrefix(s.value, "{") && s.spaced(s.value+s.after) != "":
		return true
	case (s.quoted || s.fillsLine()) && isGenerated(s.value) && !strings.HasSuffix(s.value, ",") && !strings.HasPrefix(s.value, "${"):
		return true
	case !isValue(s.value) || strings.ContainsAny(s.value[:1], "=`"):
		return false
	case s.quoted:
		return s.isSecretString()
	case isEnvironment && !strings.HasSuffix(s.value, ","):
		return s.isSecretVariable() && (!isCode(s.value) || !strings.ContainsAny(s.value, `"'.`))
	}
	return s.isSecretWord()
}

// isSecretVariable needs less of a value than the others do, since the environment holds no code.
func (s *setting) isSecretVariable() bool {
	const shortestToken = 8
	token := strings.HasSuffix(s.name, "_TOKEN") && len(s.value) >= shortestToken && strings.ContainsFunc(s.value, unicode.IsLetter)
	password := strings.HasSuffix(s.name, "_PASS") && !isPlainWords(s.value) && len(s.value) > len("1024") // RENDER_PASS=shadow is none
	login := strings.HasSuffix(s.name, "_AUTH") && strings.ContainsAny(s.value, ":/") && isPasswordLike(s.value)
	return s.strength == strong || token || password || login || isRandom(s.value)
}

func (s *setting) isSecretString() bool {
	// In "password=" + p + "&", the quote ends a string rather than starts one.
	if strings.ContainsAny(s.value[:1], " ,;:)]}") || s.value[0] == '+' && strings.HasSuffix(s.value, "+") {
		return false
	}
	switch {
	case strings.HasPrefix(s.after, " +") && !isRandom(s.value): // the start of a longer string
		return false
	case s.isVariable() && s.separator != ": ":
		return s.isSecretVariable()
	case s.strength == weak && (s.name != "pwd" || strings.ContainsAny(s.value, " /\\")):
		return isRandom(s.value)
	case isLabel(s.name, s.value):
		return false
	case strings.Contains(s.value, " "):
		return !sentence().MatchString(s.value)
	}
	return !repeatsName(s.name, s.value)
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
	if strings.ContainsAny(s.before[max(len(s.before)-reach, 0):], "([{") {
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
	case bare != s.value && (identifier().MatchString(bare) || !wholeLine):
		s.value = bare
		return isRandom(bare) && !identifier().MatchString(bare) && (s.strength == strong || looksRandom(bare))
	case s.strength == weak:
		return isRandom(s.value) || wholeLine && s.isVariable() && s.isSecretVariable()
	case s.separator == "=":
		return s.value != s.name && s.value != "Password"
	case strings.HasPrefix(s.name, "--"):
		inProse := !strings.ContainsFunc(s.value, unicode.IsDigit) && !commandGoesOn().MatchString(s.after)
		return !strings.HasPrefix(s.value, "-") && s.separator == " " && !s.startsLine() && !inProse
	case !wholeLine && !s.isVariable():
		if s.separator == ": " && lineEnd().MatchString(s.after) && strings.HasSuffix(s.before, " ") && isPasswordLike(s.value) {
			return true // as in "Admin password: hunter2"
		}
		return isRandom(s.value) && !identifier().MatchString(s.value)
	case s.isVariable():
		return wholeLine || strings.TrimSpace(s.separator) == "" || isRandom(s.value)
	}
	return s.isSecretLine()
}

// isSecretLine judges a line of YAML or INI, which a line of code can look just like.
func (s *setting) isSecretLine() bool {
	indented := strings.HasSuffix(s.before, "\t") || strings.HasSuffix(s.before, "  ")
	switch {
	case strings.HasSuffix(s.name, "."+s.value), strings.EqualFold(s.name, s.value) && (s.separator != ": " || s.name != s.value):
		return false // as in "password = password" and "password: Password"
	case referenceName().MatchString(s.name) && isPlainWords(s.value) && !strings.Contains(s.value, "secret") && !looksRandom(s.value):
		return false
	case indented && strings.Contains(s.separator, "="):
		return isRandom(s.value) && !identifier().MatchString(s.value)
	case strings.Contains(s.value, " "):
		isTarget := strings.HasSuffix(s.name, "-secret") // of make, with its prerequisites
		return !isTarget && !strings.ContainsAny(s.value, "=([|") && !sentence().MatchString(s.value)
	}
	return true
}

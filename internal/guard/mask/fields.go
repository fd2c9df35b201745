package mask

import (
	"slices"
	"strings"
)

// fieldReach is how many lines below its name a value field may be.
const fieldReach = 5

// fields follows a secret's name to a value that may be on a later line: the value field in {"name": "DB_PASSWORD",
// "value": "..."}, a YAML block, or a word alone below a title.
type fields struct {
	strength strength // of the last name, while its value may still come
	left     int      // lines in which it may
	awaited  bool     // the last line ended with the name, so this one may be its value alone
	echoed   bool     // it is below a command that prints a secret variable
	inBlock  bool     // in the indented lines after "password: |"
	indent   int      // of the block's name
	part     part     // of the block's next line
}

var (
	// field matches a name field with its value, the start of a value field, or the end of a record.
	field = compile(`(?i:(?:\b(?:parameter|output|option|key)_?(?:name|key)|\bname|\bkey)(?:\\?["']?\s*(?:=>|[:=>])\s*|" +)|--name +|\bvariable +)\\?["']?([\w./-]+)` +
		`|((?i:(?:\b(?:parameter|output|string)_?value|\bvalue|\bdefault)\\?["']?\s*(?:=>|[:=>])\s*|--value +|<string>))` +
		`|\}|/>|^\s*- `)
	opensValue = compile(`[:=>{"]$|[:=] [(\[]$`)
	// endsWithName is a line whose name has its value, or a record with its value, below it.
	endsWithName = compile(`([\w.-]+)(?:["']\]?)?\s*(?:=>|[:=]|:=)?\s*(?:(\{)|[(\[])?\s*$`)
	// announces is a sentence, a title or a command that may have a secret below it.
	announces = compile(`(?i)(?:^| )(?:password|passphrase|secret|token|(?:api|access|private) key) .*:$|^(?:api|private|secret) keys?$|static key v1-+$|^private-lines: |` +
		`^\S*[$%❯] (?:.*[ :/_.=-])?(?:pass(?:word)?|secrets?|token|(?:api|master|access)[_.-]?key)(?:$|[ /'"}])`)
	// echoes is a command that prints variables to the terminal. Those of a remote shell are not known by value.
	echoes = compile(`(?i:\b(?:echo|printf?|write-\w+) [^|>;&$%]*[$%]|\bprintenv )([^|>;&]*)(?:$|;|&&)`)
	// printsID is a command whose output looks like a token, whatever its arguments name.
	printsID = compile(`\b(?:git|docker|podman|uuidgen|uid|\w*sum|md5|dgst|ls|find)\b`)
	// valueMargin is what may stand before a value that has a line to itself: indentation, a type, a number, a bullet or a key.
	valueMargin  = compile(`^(?:\s+(?:string\(\d+\) |- |([\w-]+): )?|\(?\d+\) |- )`)
	bareValueEnd = compile(`,?\s*\}|,\s*["']?\w+["']?\s*[:=]|,?\s*$|\s+(?:#|--)|</`)
	elementText  = compile(`^">([^<]*)</`)
	echoedWord   = compile(`[^\s"'=:,()[\]]{12,}=*`)
	blockStart   = compile(`([\w.-]+): +[|>][+-]?\s*$`)
)

// advance takes the next line, and returns the secrets in it.
func (f *fields) advance(line string, hasName bool) []span {
	text := strings.TrimSpace(line)
	indent := len(line) - len(strings.TrimLeft(line, " "))
	if f.inBlock && (indent > f.indent || text == "") {
		if strings.Contains(text, "-----") || !isSecretOf(f.strength, text) { // a private key's markers stay
			return nil
		}
		start, part := strings.Index(line, text), f.part
		f.part = continued
		return []span{{start, start + len(text), part}}
	}
	if f.left--; f.left < 0 || f.inBlock {
		*f = fields{}
	}
	if f.echoed {
		if tokens := tokensIn(line); tokens != nil {
			return tokens
		}
	} else if f.awaited && text != "" && !ruler.MatchString(text) {
		f.awaited = false
		if value, ok := f.loneValue(line); ok {
			*f = fields{strength: min(f.strength, weak), left: 1, awaited: true} // a list may go on
			return []span{value}
		}
	}
	if f.strength == harmless && !hasName {
		return nil
	}
	end := text[max(len(text)-len("= ("), 0):] // a look at this spares most lines the patterns
	if strings.ContainsAny(end, "|>") && blockStart.MatchString(line) {
		if name := group(blockStart, line, 0).in(line); name != "value" && name != "default" {
			f.strength = strengthOf(name)
		}
		*f = fields{strength: f.strength, indent: indent, inBlock: f.strength != harmless}
		return nil
	}
	var secrets []span
	if f.strength != harmless || containsAny(strings.ToLower(line), "name", "key", "variable") {
		secrets = f.record(line)
	}
	if f.strength == harmless && len(secrets) == 0 && opensValue.MatchString(end) {
		if m := endsWithName.FindStringSubmatch(text[max(len(text)-reach, 0):]); m != nil {
			*f = fields{strength: strengthOf(m[1]), left: fieldReach, awaited: m[2] == ""}
		}
	}
	if below := fieldsBelow(text); below.echoed || f.strength == harmless {
		*f = below
	}
	return secrets
}

// fieldsBelow awaits a value if a line says that a secret follows.
func fieldsBelow(line string) fields {
	if containsAny(line, "echo ", "print", "Write-") && namesAnySecret(group(echoes, line, 0).in(line)) {
		// Each earlier command may print a line first.
		return fields{echoed: true, left: 1 + strings.Count(line, ";") + strings.Count(line, "&&") + strings.Count(line, "\n")}
	}
	mayAnnounce := len(line) < reach && (containsAny(line, "$ ", "% ", "❯ ", "Lines: ") || strings.TrimRight(line, ":-sy") != line)
	if mayAnnounce && announces.MatchString(line) && !printsID.MatchString(line) {
		return fields{strength: weak, left: fieldReach, awaited: true}
	}
	return fields{}
}

// tokensIn returns the words of a line that look like secrets.
func tokensIn(line string) (spans []span) {
	for _, m := range echoedWord().FindAllStringIndex(line, -1) {
		if s := (span{start: m[0], end: m[1]}); isEvident(weak, s.in(line)) && !strings.Contains(s.in(line), "@") { // which a prompt has
			spans = append(spans, s)
		}
	}
	return spans
}

// loneValue returns the secret that a line holds, if it holds nothing else.
func (f *fields) loneValue(line string) (span, bool) {
	start, key := len(valueMargin.FindString(line)), group(valueMargin, line, 0).in(line)
	value, quoted := literalAt(line, start)
	if !quoted {
		value = span{start: start, end: max(len(strings.TrimRight(line, " \r")), start)}
	}
	strength := f.strength
	if !quoted || key != "" { // it may be code, or one of the secret's settings
		strength = min(strength, weak)
	}
	text := value.in(line)
	isAlone := (start > 0 || longWord.FindString(text) == text) && strings.Trim(line[value.end:], "\"',;) \r") == ""
	return value, isAlone && !publicName.MatchString(key) && isEvident(strength, text)
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// record pairs each name field with the value field of the same record, in either order.
func (f *fields) record(line string) (secrets []span) {
	var unnamed span
	named, done := false, 0
	for _, m := range field().FindAllStringSubmatchIndex(line, -1) {
		switch {
		case m[0] < done:
		case m[2] >= 0:
			f.strength, f.left, named = strengthOf(strings.ReplaceAll(line[m[2]:m[3]], "/", "_")), fieldReach, true
			if isSecretOf(f.strength, unnamed.in(line)) {
				secrets, f.strength = append(secrets, unnamed), harmless
			}
			unnamed = span{}
			if value := group(elementText, line[m[1]:], m[1]); isEvident(f.strength, value.in(line)) {
				secrets, f.strength, done = append(secrets, value), harmless, value.end
			}
		case m[4] >= 0:
			value := fieldValue(line, m[1])
			if isSecretOf(f.strength, value.in(line)) {
				secrets = append(secrets, value)
			} else if !named {
				unnamed = value
			}
			f.strength, done = harmless, value.end
		default:
			f.strength, unnamed, named = harmless, span{}, false
		}
	}
	return secrets
}

// fieldValue returns the value that starts at an offset. It is empty if that is code.
func fieldValue(line string, at int) span {
	if value, ok := literalAt(line, at); ok {
		return value
	}
	text := line[at:min(at+longestValue, len(line))]
	text = text[:bareValueEnd.FindStringIndex(text)[0]]
	isArgument := strings.HasPrefix(line[at+len(text):], ",") && identifier.MatchString(text)
	if isArgument || text == "password" || namesSecret(text) || isCode(text) {
		text = ""
	}
	return span{start: at, end: at + len(text)}
}

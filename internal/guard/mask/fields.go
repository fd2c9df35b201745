package mask

import (
	"strings"
)

// fieldReach is how many lines below its name a value field may be.
const fieldReach = 5

// fields follows the secrets whose name is a value itself, as in {"name": "DB_PASSWORD", "value": "..."}, and YAML's blocks.
// Both may take several lines.
type fields struct {
	strength strength // of the last name, while its value may still come
	left     int      // lines in which it may
	awaited  bool     // the last line ended with the name, so this one may be its value alone
	inBlock  bool     // in the indented lines after "password: |"
	indent   int      // of the block's name
	counted  bool
}

var (
	// field matches a name field with its value, the start of a value field, or the end of a record.
	field = lazy(`(?i:(?:\b(?:parameter|output|option|key)_?(?:name|key)|\bname|\bkey)(?:\\?["']?\s*(?:=>|[:=>])\s*|" +)|--name +|\bvariable +)\\?["']?([\w./-]+)` +
		`|((?i:(?:\b(?:parameter|output|string)_?value|\bvalue|\bdefault)\\?["']?\s*(?:=>|[:=>])\s*|--value +|<string>))` +
		`|\}|/>|^\s*- `)
	opensValue = lazy(`[:=>{"]$|[:=] [(\[]$`)
	// endsWithName is a line whose name has its value, or a record with its value, below it.
	endsWithName = lazy(`([\w.-]+)(?:["']\]?)?\s*(?:=>|[:=]|:=)?\s*(?:(\{)|[(\[])?\s*$`)
	// announces is a sentence that may have a secret below it.
	announces = lazy(`(?i)(?:^| )(?:password|passphrase|secret|token|(?:api|access|private) key) `)
	// loneValue is what may stand before a value that has a line to itself: indentation, its type or its number.
	loneValue    = lazy(`^(?:\s+(?:string\(\d+\) )?|\d+\) )`)
	bareValueEnd = lazy(`,?\s*\}|,\s*["']?\w+["']?\s*[:=]|,?\s*$|\s+(?:#|--)|</`)
	blockStart   = lazy(`([\w.-]+): +[|>][+-]?\s*$`)
)

// advance takes the next line, and returns the secrets in it.
func (f *fields) advance(line string, hasName bool) []span {
	text := strings.TrimSpace(line)
	indent := len(line) - len(strings.TrimLeft(line, " "))
	if f.inBlock && (indent > f.indent || text == "") {
		return f.blockLine(line, text)
	}
	if f.left--; f.left < 0 || f.inBlock {
		*f = fields{}
	}
	if f.awaited && text != "" {
		f.awaited = false
		if value, ok := f.loneValue(line); ok {
			*f = fields{strength: min(f.strength, weak), left: 1, awaited: true} // a list may go on
			return []span{value}
		}
	}
	if f.strength == harmless && !hasName {
		return nil
	}
	if strings.HasSuffix(strings.TrimRight(text, "+-"), " |") || strings.HasSuffix(strings.TrimRight(text, "+-"), " >") {
		if m := blockStart().FindStringSubmatch(line); m != nil {
			*f = fields{strength: max(strengthOf(m[1]), f.strength), indent: indent}
			f.inBlock = f.strength != harmless
			return nil
		}
	}
	var secrets []span
	if f.strength != harmless || containsAny(strings.ToLower(line), "name", "key", "variable") {
		secrets = f.record(line)
	}
	if f.strength == harmless && len(secrets) == 0 && opensValue().MatchString(text[max(len(text)-len("= ("), 0):]) {
		if m := endsWithName().FindStringSubmatch(text[max(len(text)-reach, 0):]); m != nil {
			*f = fields{strength: strengthOf(m[1]), left: fieldReach, awaited: m[2] == ""}
		}
		if f.strength == harmless && strings.HasSuffix(text, ":") && announces().MatchString(text) {
			*f = fields{strength: weak, left: fieldReach, awaited: true}
		}
	}
	return secrets
}

// loneValue returns the value that a line holds, if it holds nothing else.
func (f *fields) loneValue(line string) (span, bool) {
	start := len(loneValue().FindString(line))
	value, quoted := literalAt(line, start)
	if !quoted {
		value = span{start: start, end: max(len(strings.TrimRight(line, " \r")), start)}
	}
	text := line[value.start:value.end]
	isAlone := (start > 0 || nearbyWord().FindString(text) == text) && strings.Trim(line[value.end:], "\"',;) \r") == ""
	return value, isAlone && isEvident(f.strength, text) && (quoted || isEvident(weak, text))
}

func containsAny(text string, words ...string) bool {
	for _, word := range words {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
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
			if isSecretOf(f.strength, line[unnamed.start:unnamed.end]) {
				secrets, f.strength = append(secrets, unnamed), harmless
			}
			unnamed = span{}
			if strings.HasPrefix(line[m[1]:], `">`) { // an XML element's text
				if value := fieldValue(line, m[1]+len(`">`)); strings.HasPrefix(line[value.end:], "</") && isEvident(f.strength, line[value.start:value.end]) {
					secrets, f.strength, done = append(secrets, value), harmless, value.end
				}
			}
		case m[4] >= 0:
			value := fieldValue(line, m[1])
			if isSecretOf(f.strength, line[value.start:value.end]) {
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

// isEvident judges a value in a place that more often holds a label or a name, such as <string name="password">.
func isEvident(s strength, text string) bool {
	return s != harmless && isToken(text) && !isName(text) || s == strong && isPasswordLike(text)
}

// fieldValue returns the value that starts at an offset. It is empty if that is code.
func fieldValue(line string, at int) span {
	if value, ok := literalAt(line, at); ok {
		return value
	}
	text := line[at:min(at+longestValue, len(line))]
	text = text[:bareValueEnd().FindStringIndex(text)[0]]
	isVariable := text == "password" || namesSecret(text) || strings.HasPrefix(line[at+len(text):], ",") && identifier().MatchString(text)
	if isVariable || isCode(text) {
		return span{start: at, end: at}
	}
	return span{start: at, end: at + len(text)}
}

func (f *fields) blockLine(line, text string) []span {
	// A block with spaces in it is a description, or has a private key's markers.
	if strings.Contains(text, " ") || !isSecretOf(f.strength, text) {
		return nil
	}
	start := strings.Index(line, text)
	s := span{start: start, end: start + len(text)}
	if f.counted {
		s.part = continued
	}
	f.counted = true
	return []span{s}
}

package mask

import (
	"strings"
	"unicode"
)

// This file finds the values that stand apart from their names: in code, behind a type or a default; in a table, in the next column.

const (
	// closesName is what may end a name in code, as in ENV["NAME"] and getenv('NAME').
	closesName = `^(?:\\?["'])?[\])]?`
	// stringPrefix is what a language puts around a literal: b"", []byte(""), SecretStr(""), Field(default="").
	stringPrefix = `(?:[bru@]|(?:new )?(?:\[\]byte|Secret\w*|String(?:::from)?|Some|Buffer\.from|Field)\((?:default=)?)?`
)

var (
	// leadsToValue is text between a name and a literal that makes the literal its value.
	leadsToValue = lazy(`(?:` + strings.Join([]string{
		closesName + `\s*[=:]\s*(?:"[^"]*"|'[^']*'|null|\([a-z ]+\))\s*(?:->|=>|→)\s*`,                // a change, as Terraform plans it
		`^\??: *[&\w][\w.\[\]<>|?' ]*=\s*`, `^(?: string| As String| \{ get;[\w; ]*\}|\[\d*\]) *=\s*`, // a type
		closesName + `\s*(?:\|\|=?|\?\?=?|\?:| or )\s*`, // a default
		`^["']\)(?:\.(?:orElse|unwrap_or|getOrElse)\(| *\{ *)`, `^["'], *(?:default|fallback)(?:=|: *)`,
		`^\s*:?=\s*`,
	}, "|") + `)` + stringPrefix + `$`)
	// looksUp is the start of a call whose arguments are a variable's name and its default.
	looksUp = lazy(`(?i)(?:env\w*|environ\.\w+|\bfetch|config|getProperty|(?:set|or)default)\( ?["']$`)
	// passesOn makes a literal the argument that goes with a name, as in put("password", "...") and setPassword("...").
	passesOn = lazy(`^(?:["'], *|, <<|\(| )$`)

	setsPassword = lazy(`(?i)(?:set|with)_?password$`)

	nearbyWord = lazy(`[\w+/~-]{16,}={0,2}`)
	// hasOwnName is the end of text that says what the next word is: a field of another name, a digest, a path or an id.
	hasOwnName = lazy(`(?i:\b(?:\w*id|commit|version|revision|digest|hash|sha\d*|h1|request|trace)\W{0,4}|\w["']?[=:][\\"']*|\w["']: *["']?|[,{(] *\w+: *["']?|--\w[\w-]* +|[\w@.\\$%-])$`)

	// columnGap is what parts a name from its value in a listing, a table or a sentence.
	columnGap = lazy(`^(?:[ \t]*[|│┃][ \t]*|(?: is)? (?:generated )?for \S+: +|(?: is| was|(?: set| changed)? to):? +|[ \t]+|,)`)
	startsRow = lazy(`(?:^|[|│┃] *|^ *\d+\t)$`)
	endsCell  = lazy(`^(?:\s*$|\s*[|│┃]|\t|  )`)
	// noValue is what a listing shows beside a secret's name other than its value: a time, a file or an id.
	noValue    = lazy(`^\d{4}-\d\d-\d\d|^\d+[a-zA-Z%]{0,3}$|\.[a-z]{1,4}(?::\d+)*[:,]?$|^[a-z]+(?:ed|ing)$|^-|^sha\d+[:-]|^[\w.-]+=[^=]`)
	wordInName = lazy(`[A-Z][a-z]{2,}|[a-z]{3,}|[A-Z]{3,}_|_[A-Z]{3,}`)
	hexOnly    = lazy(`^[0-9a-f-]+$`)

	// shellDefault follows the name in ${NAME:-value}, and in Spring's ${name:value}.
	shellDefault = lazy(`^(?::[-=]|:)([^?+}][^}]*)\}`)
)

// secretApart returns the secret that belongs to the name between start and end, if it is not directly assigned.
func secretApart(line string, start, end int, strength strength) (span, bool) {
	name, before, rest := line[start:end], line[max(start-reach, 0):start], line[end:min(end+reach, len(line))]
	if strings.HasSuffix(before, "${") {
		m := shellDefault().FindStringSubmatchIndex(rest)
		if m == nil || !isSecretOf(strength, rest[m[2]:m[3]]) || strings.Trim(rest[m[2]:m[3]], "0123456789:- ") == "" && m[2] == 1 {
			return span{}, false
		}
		return span{start: end + m[2], end: end + m[3]}, true
	}
	if value, ok := laterLiteral(line, start, end, strength); ok {
		return value, true
	}
	if value, ok := nextCell(line, cell{name: name, strength: strength}, before, end); ok {
		return value, true
	}
	if strings.HasSuffix(before, "/") || isTestName(name) || name == "PASS" {
		return span{}, false
	}
	return nearbyToken(line, end)
}

// nearbyToken returns the first word behind a name that is a secret by its own looks, whatever stands between them.
func nearbyToken(line string, end int) (span, bool) {
	const near, shortestHex = 80, 24
	rest := line[end:min(end+near+longestValue, len(line))]
	at := nearbyWord().FindAllStringIndex(rest[:min(len(rest), 2*near)], -1)
	for _, m := range at {
		between := rest[:m[0]]
		word := nearbyWord().FindString(rest[m[0]:])
		after := rest[m[0]+len(word):]
		if len(between) > near || containsAny(between, Placeholder, ";", "-----") {
			break
		}
		isPart := len(after) > 1 && (after[0] == '(' || strings.ContainsAny(after[:1], ".@") && isAlphanumeric(after[1]))
		isShortHex := len(word) < shortestHex && hexOnly().MatchString(word)
		if !isPart && !isShortHex && isToken(word) && !isName(word) && !hasOwnName().MatchString(between) {
			return span{start: end + m[0], end: end + m[0] + len(word)}, true
		}
	}
	return span{}, false
}

// nextCell returns the word or the string behind a name that ends at end, if that is its value.
func nextCell(line string, c cell, before string, end int) (span, bool) {
	gap := columnGap().FindString(line[end:min(end+reach, len(line))])
	if gap == "" {
		return span{}, false
	}
	value, quoted := literalAt(line, end+len(gap))
	after := line[min(value.end+1, len(line)):]
	if !quoted {
		value = span{start: end + len(gap), end: len(line)}
		if length := strings.IndexFunc(line[value.start:], unicode.IsSpace); length >= 0 {
			value.end = value.start + length
		}
		after = line[value.end:]
	}
	c.gap, c.value = gap, line[value.start:value.end]
	c.inRow = startsRow().MatchString(before) && endsCell().MatchString(after[:min(len(after), reach)])
	return value, len(c.value) <= longestValue && c.isSecret()
}

// laterLiteral looks at the first few strings behind the name between start and end.
func laterLiteral(line string, start, end int, strength strength) (span, bool) {
	const mostStrings = 2
	limit := min(end+reach, len(line))
	at := limit - len(strings.TrimLeft(line[end:limit], `\"'`))
	for range mostStrings {
		quote := strings.IndexAny(strings.Replace(line[at:limit], "&'static", "& static", 1), `"'`) // a lifetime starts no string
		if quote < 0 {
			break
		}
		value, _ := literalAt(line, at+quote)
		between, text := line[end:at+quote], line[value.start:value.end]
		isDefault := strings.Trim(between, `"' `) == "," && looksUp().MatchString(line[max(start-reach, 0):start])
		isSet := between == "(" && setsPassword().MatchString(line[start:end])
		switch {
		case separator().FindString(between) == between && strings.ContainsAny(between, ":="): // a setting, which has been judged
		case repeatsName(line[start:end], text):
		case (isDefault || isSet || leadsToValue().MatchString(between)) && isSecretOf(strength, text):
			return value, true
		case passesOn().MatchString(between) && strongName().MatchString(snakeCase(line[start:end])) && isPasswordLike(text):
			return value, true
		}
		if at = value.end + 1; at >= limit {
			break
		}
	}
	return span{}, false
}

// literalAt returns the inside of the string that starts at an offset, if one does.
func literalAt(line string, at int) (span, bool) {
	for _, quote := range []string{`"""`, `"`, `'`, `\"`} {
		if inside, ok := strings.CutPrefix(line[at:], quote); ok {
			text := strings.TrimSuffix(inside[:closingQuote(inside, quote)], "\r")
			return span{start: at + len(quote), end: at + len(quote) + len(text)}, true
		}
	}
	return span{}, false
}

// isToken reports whether text is a secret by its own looks, so that a name need only be near it.
func isToken(text string) bool {
	return looksRandom(text) && (isGenerated(text) || isRandom(text) && !noValue().MatchString(text))
}

// isName reports whether text is mostly words, as a long name in code or a path is, whatever digits it has.
func isName(text string) bool {
	inWords := 0
	for _, word := range wordInName().FindAllString(text, -1) {
		if isWord(word) && strings.ContainsAny(word, "aeiouyAEIOU") {
			inWords += len(word)
		}
	}
	return inWords*5 > len(text)*3 && !hexOnly().MatchString(text)
}

// isPasswordLike reports whether text is one word of letters and digits, as people make passwords.
func isPasswordLike(text string) bool {
	const shortestPassword = 6
	mixed := hasDigit(text) && strings.ContainsFunc(text, unicode.IsLetter) && !strings.Contains(text, " ")
	isOther := ruleList().MatchString(text) || noValue().MatchString(text)
	return len(text) >= shortestPassword && mixed && !isOther && (isValue(text) || isGenerated(text))
}

// A cell is the word after a name, with nothing between them that assigns it.
type cell struct {
	name, gap, value string
	strength         strength
	inRow            bool // the two are a line of a listing, or cells of a table
}

func (c cell) isSecret() bool {
	const shortestInText = 12
	isSureRow := c.inRow && c.strength == strong
	isColumn := c.inRow && (len(c.gap) > 1 || c.gap == "\t" || c.gap == "|")
	switch {
	case c.name == "PASS" || isTestName(c.name):
		return false
	case identifier().MatchString(c.value) && !isGenerated(c.value) && !isSureRow:
		return false
	case c.inRow && isToken(c.value), c.strength == strong && strings.HasSuffix(c.gap, ": ") && isPasswordLike(c.value):
		return true
	case !c.inRow && (c.gap == "," || hexOnly().MatchString(c.value) && c.strength != strong):
		return false
	case !c.inRow:
		return len(c.value) >= shortestInText && isToken(c.value) && !isName(c.value) && !strings.ContainsAny(c.value, `"'(),;[]{}`+"`")
	case c.strength != strong || !isSecretOf(strong, c.value) || isCode(c.value) || noValue().MatchString(c.value):
		return false
	case !isCapitals(c.name) && c.gap == " ":
		return strings.Contains(c.name, "_") && isPasswordLike(c.value)
	case isCapitals(c.name):
		return c.gap == " " && !isCapitals(c.value) || !wordsOnly().MatchString(c.value) || isColumn && hasDigit(c.value)
	}
	return isColumn && hasDigit(c.value) && !strings.Contains(c.value, " ")
}

func isTestName(name string) bool { return strings.HasPrefix(strings.ToLower(name), "test") }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

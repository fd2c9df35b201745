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
		closesName + `\s*[=:]\s*(?:"[^"]*"|'[^']*'|null|\([a-z ]+\))\s*(?:->|=>|→)\s*`, // a change, as Terraform plans it
		`^\??: *[&\w][\w.\[\]<>|?' ]*=\s*`, `^(?: string|\[\d*\]) *=\s*`,               // a type
		closesName + `\s*(?:\|\|=?|\?\?=?|\?:| or )\s*`, // a default
		`^["']\)(?:\.(?:orElse|unwrap_or|getOrElse)\(| *\{ *)`, `^["'], *(?:default|fallback)(?:=|: *)`,
		`^\s*:?=\s*`,
	}, "|") + `)` + stringPrefix + `$`)
	// looksUp is the start of a call whose arguments are a variable's name and its default.
	looksUp = lazy(`(?i)(?:env\w*|environ\.\w+|\bfetch|config|getProperty|setdefault)\( ?["']$`)
	// leadsOn is text that stays within one name's expression, so that a random literal behind it is the secret.
	leadsOn = lazy(`^(?:\\?["'],\s*)?[^,;"'#/]*(?:["'][A-Z_]+["'],?[^,;"']*)?$`)

	// columnGap is what parts a name from its value in a listing, a table or a sentence.
	columnGap = lazy(`^(?:[ \t]*[|│┃][ \t]*|(?: is| was| to|(?: (?:is )?(?:generated )?for \S+):):? +|[ \t]+|,)`)
	startsRow = lazy(`(?:^|[|│┃] *|^ *\d+\t)$`)
	endsCell  = lazy(`^(?:\s*$|\s*[|│┃]|\t|  )`)
	// noValue is what a listing shows beside a secret's name other than its value: a time, a file or an id.
	noValue = lazy(`^\d{4}-\d\d-\d\d|^\d+[a-zA-Z%]{0,3}$|\.[a-z]{1,4}(?::\d+)*[:,]?$|^[a-z]+(?:ed|ing)$|^-|^sha\d+[:-]|^[\w.-]+=[^=]`)
	hexOnly = lazy(`^[0-9a-f-]+$`)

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
	gap := columnGap().FindString(rest)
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
	c := cell{name: name, strength: strength, gap: gap, value: line[value.start:value.end]}
	c.inRow = startsRow().MatchString(before) && endsCell().MatchString(after[:min(len(after), reach)])
	return value, len(c.value) <= longestValue && c.isSecret()
}

// laterLiteral looks at the first few strings behind the name between start and end.
func laterLiteral(line string, start, end int, strength strength) (span, bool) {
	const mostStrings, shortestUnexplained = 2, 16
	limit := min(end+reach, len(line))
	at := limit - len(strings.TrimLeft(line[end:limit], `\"'`))
	for range mostStrings {
		quote := strings.IndexAny(line[at:limit], `"'`)
		if quote < 0 {
			break
		}
		value, _ := literalAt(line, at+quote)
		between, text := line[end:at+quote], line[value.start:value.end]
		isDefault := strings.Trim(between, `"' `) == "," && looksUp().MatchString(line[max(start-reach, 0):start])
		switch {
		case separator().FindString(between) == between && strings.ContainsAny(between, ":="): // a setting, which has been judged
		case repeatsName(line[start:end], text):
		case (isDefault || leadsToValue().MatchString(between)) && isSecretOf(strength, text):
			return value, true
		case len(text) >= shortestUnexplained && isToken(text) && leadsOn().MatchString(between):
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

// A cell is the word after a name, with nothing between them that assigns it.
type cell struct {
	name, gap, value string
	strength         strength
	inRow            bool // the two are a line of a listing, or cells of a table
}

func (c cell) isSecret() bool {
	const shortestInText = 12
	isColumn := c.inRow && (len(c.gap) > 1 || c.gap == "\t" || c.gap == "|")
	switch {
	case c.name == "PASS" || isTestName(c.name):
		return false
	case identifier().MatchString(c.value) && !isGenerated(c.value) && !(c.inRow && c.strength == strong):
		return false
	case c.inRow && isToken(c.value):
		return true
	case !c.inRow && (c.gap == "," || hexOnly().MatchString(c.value) && c.strength != strong):
		return false
	case !c.inRow:
		return len(c.value) >= shortestInText && isToken(c.value) && !strings.ContainsAny(c.value, `"'(),;[]{}`+"`")
	case c.strength != strong || !isSecretOf(strong, c.value) || isCode(c.value) || noValue().MatchString(c.value):
		return false
	case isCapitals(c.name):
		return c.gap == " " && !isCapitals(c.value) || !wordsOnly().MatchString(c.value) || isColumn && hasDigit(c.value)
	}
	return isColumn && hasDigit(c.value) && !strings.Contains(c.value, " ")
}

func isTestName(name string) bool { return strings.HasPrefix(strings.ToLower(name), "test") }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

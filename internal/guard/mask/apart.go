package mask

import "strings"

// This file finds the values that stand apart from their names: in code, behind a type or a default; in a table, in the next column.

const (
	// closesName is what may end a name in code, as in ENV["NAME"] and getenv('NAME').
	closesName = `^(?:\\?["'])?[\])]?`
	// stringPrefix is what a language puts around a literal: b"", []byte(""), SecretStr(""), Field(default="").
	stringPrefix = `(?:[bru@]|(?:new )?(?:\[\]byte|Secret\w*|String(?:::from)?|Some|Buffer\.from|Field)\((?:default=)?)?`
)

var (
	// leadsToValue is text between a name and a literal that makes the literal its value.
	leadsToValue = compile(`(?:` + strings.Join([]string{
		closesName + `\s*[=:]\s*(?:"[^"]*"|'[^']*'|null|\([a-z ]+\))\s*(?:->|=>|→)\s*`,                // a change, as Terraform plans it
		`^\??: *[&\w][\w.\[\]<>|?' ]*=\s*`, `^(?: string| As String| \{ get;[\w; ]*\}|\[\d*\]) *=\s*`, // a type
		closesName + `\s*(?:\|\|=?|\?\?=?|\?:| or )\s*`, // a default
		`^["']\)(?:\.(?:orElse|unwrap_or|getOrElse)\(| *\{ *)`, `^["'], *(?:default|fallback)(?:=|: *)`,
		`^\s*:?=\s*`,
	}, "|") + `)` + stringPrefix + `$`)
	// looksUp is the start of a call whose arguments are a variable's name and its default.
	looksUp = compile(`(?i)(?:env\w*|environ\.\w+|\bfetch|config|getProperty|(?:set|or)default)\( ?["']$`)
	// passesOn makes a literal the argument that goes with a name, as in put("password", "...") and setPassword("...").
	passesOn = compile(`^(?:["'], *|, <<|\(| )$`)

	setsPassword = compile(`(?i)(?:set|with)_?password$`)

	// columnGap parts a name from its value in a listing or a table.
	columnGap = compile(`^(?:[ \t]*[|│┃][ \t]*|[ \t]+|,)`)
	startsRow = compile(`(?:^|[|│┃] *|^ *\d+\t)$`)
	// bareCell is a word that ends its line or its column.
	bareCell = compile(`^(\S+)(?:\s*$|\s*[|│┃]|\t|  )`)
	// inMessage is the value in a message or a command, as in "the password for root is: hunter2" or "AUTH hunter2".
	inMessage = compile(`^(?:(?: is)? (?:generated )?for (?:user )?\S+:| is:?| was:?|(?: set| changed)? to:?)? +['"]?([^\s'"]+)(?:$|\s|['"](?:$|[\s.]))`)

	// shellDefault follows the name in ${NAME:-value}, and in Spring's ${name:value}.
	shellDefault = compile(`^(?::[-=]|:)([^?+}][^}]*)\}`)
)

// secretApart returns the secret that belongs to the name between start and end, if it is not directly assigned.
func secretApart(line string, start, end int, strength strength) (span, bool) {
	name, before, rest := line[start:end], line[max(start-reach, 0):start], line[end:min(end+reach, len(line))]
	if strings.HasSuffix(before, "${") {
		value := group(shellDefault, rest, end)
		isSubstring := value.start == end+len(":") && strings.Trim(value.in(line), "0123456789:- ") == "" // ${TOKEN:0:8}
		return value, !isSubstring && isSecretOf(strength, value.in(line))
	}
	if value, ok := laterLiteral(line, start, end, strength); ok {
		return value, true
	}
	if isTestName(name) {
		return span{}, false
	}
	if value := group(inMessage, line[end:min(end+longestValue, len(line))], end); value.end > 0 {
		text := value.in(line)
		isAnnounced := strength == strong && strings.Contains(line[end:value.start], ": ") && isPasswordLike(text)
		if isAnnounced || isGenerated(text) && isEvident(weak, text) && !strings.ContainsAny(text, "(),;[]{}`") {
			return value, true
		}
	}
	gap := columnGap.FindString(rest)
	if gap == "" || !startsRow.MatchString(before) {
		return span{}, false
	}
	value, quoted := literalAt(line, end+len(gap))
	if !quoted {
		value = group(bareCell, line[end+len(gap):min(end+longestValue, len(line))], end+len(gap))
	}
	return value, isSecretCell(name, gap, value.in(line), strength)
}

// isSecretCell judges the word that follows a name in a row of a listing or a table.
func isSecretCell(name, gap, value string, s strength) bool {
	isColumn := len(gap) > 1 || gap == "\t" || gap == "|"
	switch {
	case isToken(value) && (s == strong || isGenerated(value) || !identifier.MatchString(value)):
		return true
	case s != strong || !isSecretOf(strong, value) || isCode(value) || noValue.MatchString(value):
		return false
	case isColumn && hasDigit(value) && !strings.Contains(value, " "):
		return true
	case isCapitals(name):
		return gap == " " && !isCapitals(value) || !wordsOnly.MatchString(value)
	}
	return gap == " " && strings.Contains(name, "_") && isPasswordLike(value)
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
		between, text := line[end:at+quote], value.in(line)
		isDefault := strings.Trim(between, `"' `) == "," && looksUp.MatchString(line[max(start-reach, 0):start])
		isSet := between == "(" && setsPassword.MatchString(line[start:end])
		switch {
		case separator.FindString(between) == between && strings.ContainsAny(between, ":="): // a setting, which has been judged
		case repeatsName(line[start:end], text):
		case (isDefault || isSet || leadsToValue.MatchString(between)) && isSecretOf(strength, text):
			return value, true
		case passesOn.MatchString(between) && strongName.MatchString(snakeCase(line[start:end])) && isPasswordLike(text) && line[start:at+quote] != "secret ": // which kubectl follows with a name
			return value, true
		}
		if at = value.end + 1; at >= limit {
			break
		}
	}
	return span{}, false
}

// literalAt returns the inside of the string that starts at an offset, if one does. A string that was cut off ends with its line.
func literalAt(line string, at int) (span, bool) {
	for _, quote := range []string{`"""`, `"`, `'`, `\"`} {
		if !strings.HasPrefix(line[at:], quote) {
			continue
		}
		s := span{start: at + len(quote), end: at + len(quote)}
		for ; s.end < len(line) && !strings.HasPrefix(line[s.end:], quote) && line[s.end:] != "\r"; s.end++ {
			if line[s.end] == '\\' && s.end+1 < len(line) {
				s.end++
			}
		}
		return s, true
	}
	return span{}, false
}

// isTestName reports whether a name is a test's, or its result.
func isTestName(name string) bool {
	return name == "PASS" || strings.HasPrefix(strings.ToLower(name), "test")
}

package mask

import (
	"strings"
	"unicode"
)

// standIn matches what is written in place of a secret.
var standIn = lazy(`^(?:` + strings.Join([]string{
	// Variables and templates.
	`\$[A-Z_][A-Z_0-9]*|\$[A-Za-z_:.>-]+|\$\d|\$\(.*|.*\$\{.*|.*\{\{.*|[#%]?\{[\w.\[\]'"()]*\}|<.*>|<[A-Za-z%]+(?:[ =].*)?|%\w+%|%\(\w+\)s|%[#+]?[sqvdxw](?:\W.*)?|@\w+@|__\w+__|\\\d|\\[uUx][0-9a-f]{2}.*`,
	// What has been hidden already.
	`[*•xX.#_?-]+|.*(?:\*{3}|\.{3}|…|(?i:x{5})).*|\[[A-Za-z ]*\]|\([a-z ]*\)|\d+ bytes|(?i:redacted|hidden|masked|filtered)`,
	// Words that ask for a value.
	`(?i:(?:.*[_ -])?your[_ -].*|your[a-z]*|.*[_ -]here|(?:change|replace)[_ -]?(?:me|this|it|with)[a-z_ -]*|placeholder|example|todo|tbd|fixme|n/a)`,
	`(?:[A-Z]+_)+(?:TOKEN|KEY|SECRET|PASSWORD)|(?:MY)?(?:TOKEN|PASSWORD|SECRET)\d?`,
	// Settings and types.
	`(?i:true|false|yes|no|on|off|null|nil|none|undefined|empty|unset|required|optional|enabled|disabled|default|auto|always|never|include|inherit|write|read|options?|flags?|missing|invalid|expired)`,
	`(?i:string|str|text|bytes|int|integer|number|bool|boolean|any|unknown|object|varchar|authentication|credentials)[?!]?`,
	// Where a secret is kept, and the version of a package whose name ends in "token".
	`(?:~|\.\.?)/.*|(?:/[a-z0-9._-]+){2,}/?|[A-Za-z]:\\.*|[a-z+]+://.*|arn:.*|projects/.*/secrets/.*|ENC\[.*|[\w/.-]+\.(?:pem|key|json|txt|crt|p12)`,
	`[\^~>=<v ]*\d+\.[\dx]+\.[\dx]+(?:[-+ ].*)?|[\^~]\d[\d.]*|(?:workspace|npm|file):.*`,
}, "|") + `)$`)

var (
	// expression is the start of a call, an index or a literal.
	expression = lazy(`^[&*!@<-]{0,2}(?:[A-Za-z_][\w.:?>-]*(?:[(\[{](?:$|["'\x60\])}]|(?:[\w.&*$:, >-]|\+\d\b|[a-z]=\w)*(?:$|[(\[\])}"']))|<[A-Za-z]+[>,<\[])|[(\[{](?:$|[\s"'\])}(\[{]|[\w.*]+(?:$|[\])},:])))`)
	// jumble is a password that only starts like an expression.
	jumble   = lazy(`^[^"']*(?:[)}]\w|\][A-Z0-9]|[#^~%@]|[(\[{]\d+[A-Za-wyz]|\w[!$]\w)[^"']*$`)
	wordLike = lazy(`[A-Z]?[a-z]{3,}|[A-Z]{2,}_[A-Z_]+|\*{3,}|\.{3}`)
	// dotted is a member, as in config.password.
	dotted = lazy(`^[&*!@$]?[A-Za-z_]+\d{0,3}(?:(?:\??\.|::|->)[A-Za-z_]+\d{0,3})+!?$`)
	// identifier has digits only as names in code do.
	identifier = lazy(`^[&*!@:]?[A-Za-z_]+(?:(?:[1-9]|16|32|64|128|256|384|512)[A-Za-z_]*)?$`)
	// secretsName is the name of a variable or a type that holds a secret, in snake case.
	secretsName = lazy(`^[&*a-z]\w*(?:password|passwd|_pass|_pwd|passphrase|secret|token|_key|apikey|_str|string|type|field|buffer|array|hash|value|input)s?\d*$`)
	// sentence is text for people, as in a table of translations.
	sentence = lazy(`^\p{Lu}[\pL']* \pL|(?i:password|secret|token|key)\b.* | .*(?i:password|secret|token|key)`)
	// wordsOnly is words joined by marks, as in a setting's or a header's name, or a number.
	wordsOnly = lazy(`^(?:[_./:=+ -]*(?:[A-Z]?[a-z]{2,}|[A-Z]{2,}[_-]|[A-Z]{2,}$))+[_./:-]*\d{0,3}$|^(?:-?0x[0-9a-fA-F]{1,16}|0x[0-9a-fA-F]{40}|[\d.e+-]{1,15}|[\d.]+\.\d+)$`)
)

// shortest is the least that a secret is long. Shorter values are more often a variable or a flag.
const shortest = 3

// isValue reports whether text can be a secret, and is not something that stands for one.
func isValue(text string) bool {
	return len(text) >= shortest && !strings.HasPrefix(text, Placeholder) && !standIn().MatchString(text)
}

// isRandom reports whether text looks made by a machine rather than of words.
func isRandom(text string) bool {
	const shortestRandom = 8
	if len(text) < shortestRandom || strings.ContainsAny(text, " \t") || !isValue(text) || isCode(text) {
		return false
	}
	if strings.ContainsFunc(text, unicode.IsDigit) {
		return !wordsOnly().MatchString(text)
	}
	return isGenerated(text)
}

// isGenerated reports whether text has letters of both cases, of which few make words. That holds for
// a generated password even where its punctuation looks like code or a template.
func isGenerated(text string) bool {
	const shortestGenerated = 12
	mixed := strings.ContainsFunc(text, unicode.IsLower) && strings.ContainsFunc(text, unicode.IsUpper)
	if len(text) < shortestGenerated || !mixed || strings.ContainsAny(text, " \t\"'\\") || strings.Contains(text, Placeholder) {
		return false
	}
	inWords := len(text) - len(wordLike().ReplaceAllString(text, ""))
	return inWords < len(text)/2
}

// isPlainWords reports whether text is letters, and the marks that join words.
func isPlainWords(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && c != '_' && c != '-' })
}

func isCode(text string) bool {
	return dotted().MatchString(text) || expression().MatchString(text) && !jumble().MatchString(text)
}

// namesSecret reports whether text is an identifier such as newPassword or SecretStr.
func namesSecret(text string) bool {
	snake := snakeCase(text)
	return strings.Contains(snake, "_") && secretsName().MatchString(snake)
}

package mask

import (
	"slices"
	"strings"
	"unicode"
)

// This file knows what is written beside a secret's name and is no secret: a placeholder, code, or a word for people.

// standIn matches what is written in place of a secret.
var standIn = compile(`^(?:` + strings.Join([]string{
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
	expression = compile(`^[&*!@<-]{0,2}(?:[A-Za-z_][\w.:?>-]*(?:[(\[{](?:$|["'\x60\])}]|(?:[\w.&*$:, >-]|\+\d\b|[a-z]=\w)*(?:$|[(\[\])}"']))|<[A-Za-z]+[>,<\[])|[(\[{](?:$|[\s"'\])}(\[{]|[\w.*]+(?:$|[\])},:])))`)
	// jumble is a password that only starts like an expression.
	jumble = compile(`^[^"']*(?:[)}]\w|\][A-Z0-9]|[#^~%@]|[(\[{]\d+[A-Za-wyz]|\w[!$]\w)[^"']*$`)
	// route is a path, a selector or a key of translations, made of words alone.
	route       = compile(`^[/#.]?[A-Za-z_:-]+(?:[/.][A-Za-z_:{}-]+)+/?$|^[/#.][a-z][A-Za-z_-]+/?$|^[a-z]*\[[a-z-]+=.*\]$`)
	capitalised = compile(`^(?:\p{Lu}+[ -])?\p{Lu}\p{Ll}+$`)
	// ruleList is a validator's rules, as in "required|min:8".
	ruleList = compile(`^[a-z_]+(?::[\w,.]+)?(?:\|[a-z_]+(?::[\w,.]+)?)+$|^(?:min|max):\d+$`)
	// dotted is a member, as in config.password.
	dotted = compile(`^[&*!@$]?[A-Za-z_]+\d{0,3}(?:(?:\??\.|::|->)[A-Za-z_]+\d{0,3})+!?$`)
	// identifier has digits only as names in code do.
	identifier = compile(`^[&*!@:]?[A-Za-z_]+(?:(?:[1-9]|16|32|64|128|256|384|512)[A-Za-z_]*)?$`)
	// secretsName is the name of a variable or a type that holds a secret, in snake case.
	secretsName = compile(`^[&*a-z]\w*(?:password|passwd|_pass|_pwd|passphrase|secret|token|_key|apikey|_str|string|type|field|buffer|array|hash|value|input)s?\d*$`)
)

// shortest is the least that a secret is long. Shorter values are more often a variable or a flag.
const shortest = 3

// isValue reports whether text can be a secret, and is not something that stands for one.
func isValue(text string) bool {
	return len(text) >= shortest && !strings.HasPrefix(text, Placeholder) && !standIn.MatchString(text)
}

// isPlainWords reports whether text is letters, and the marks that join words.
func isPlainWords(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && c != '_' && c != '-' })
}

func isCode(text string) bool {
	return dotted.MatchString(text) || expression.MatchString(text) && !jumble.MatchString(text)
}

// namesSecret reports whether text is an identifier such as newPassword or SecretStr.
func namesSecret(text string) bool {
	snake := snakeCase(text)
	return strings.Contains(snake, "_") && secretsName.MatchString(snake)
}

// codeWords end the values that code gives to a field named like a secret: a cast, a rule, a column, a target, a state.
var codeWords = strings.Fields(`
	id ids name names path file dir url uri ref field column attribute attr property prop param parameter label title text message
	hint placeholder prompt description input form page view screen route link button icon type kind mode method format pattern regex
	policy rule rules schema config setting settings option header cookie query body env environment variable var value data source
	provider manager service handler store storage vault keychain keyring plugin backend callback
	hash hashed encrypted encoded plain plaintext bcrypt argon scrypt digest basic bearer oauth
	nullable confirmed confirmation sometimes present filled min max length strength weak strong medium short long mismatch match
	valid error wrong incorrect unchanged changed set reset change forgot update current new old confirm show toggle lock eye outline
	sensitive protected readonly private public deprecated unused ignore ignored skip removed omitted
	date datetime timestamp array json binary cert certs
	build lint clean install deps all check generate init setup`)

// passwordWords are the word for a password in other languages, in lower case. Those in other scripts are told by their script.
var passwordWords = strings.Fields(`passwort kennwort contraseña contrasenya contrasinal clave senha palavra-passe passe wachtwoord
	lösenord passord adgangskode kodeord lykilorð salasana hasło heslo geslo jelszó parola parolă parool parole slaptažodis şifre
	lozinka zaporka sandi laluan khẩu pasahitza pasvorto wagwoord nenosiri cyfrinair`)

// isVocabulary reports whether a value is what code, a form or a translation says about a secret, and not one.
func isVocabulary(value string) bool {
	const longest = 100
	if len(value) > longest || hasDigit(value) || strings.Contains(value, "|") {
		return len(value) <= longest && ruleList.MatchString(value)
	}
	words := strings.FieldsFunc(snakeCase(value), func(c rune) bool { return strings.ContainsRune("_ /:", c) })
	if len(words) == 0 {
		return false
	}
	last := strings.TrimRight(words[len(words)-1], "*!?")
	isPlain := !slices.ContainsFunc(words, func(word string) bool { return !isWord(strings.TrimPrefix(word, "#")) })
	inOtherScript := strings.ContainsFunc(value, func(c rune) bool { return unicode.IsLetter(c) && !unicode.Is(unicode.Latin, c) })
	isTranslation := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(passwordWords, word) })
	isRoute := route.MatchString(value) && (strings.ContainsAny(value[:1], "/#.") || mayName(value))
	isCodeWord := isPlain && slices.Contains(codeWords, last) && strings.Count(value, " ") < 2 // a passphrase may end in any word
	return inOtherScript || isTranslation || isCodeWord || isRoute && (isPlain || strings.HasSuffix(value, "]"))
}

// isLabel reports whether a string is a capitalised word for people. Only a password might be one too, and then in ASCII.
func isLabel(name, value string) bool {
	isASCII := !strings.ContainsFunc(value, func(c rune) bool { return c > unicode.MaxASCII })
	return capitalised.MatchString(value) && (!isASCII || isWord(value) && !strings.Contains(strings.ToLower(name), "pass"))
}

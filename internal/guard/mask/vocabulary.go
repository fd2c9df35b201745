package mask

import (
	"slices"
	"strings"
	"unicode"
)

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

var (
	// route is a path, a selector or a key of translations, made of words alone.
	route       = lazy(`^[/#.]?[A-Za-z_:-]+(?:[/.][A-Za-z_:{}-]+)+/?$|^[/#.][a-z][A-Za-z_-]+/?$|^[a-z]*\[[a-z-]+=.*\]$`)
	capitalised = lazy(`^(?:\p{Lu}+[ -])?\p{Lu}\p{Ll}+$`)
	// ruleList is a validator's rules, as in "required|min:8".
	ruleList = lazy(`^[a-z_]+(?::[\w,.]+)?(?:\|[a-z_]+(?::[\w,.]+)?)+$|^(?:min|max):\d+$`)
)

// isVocabulary reports whether a value is what code, a form or a translation says about a secret, and not one.
func isVocabulary(value string) bool {
	const longest = 100
	switch {
	case len(value) > longest:
		return false
	case ruleList().MatchString(value):
		return true
	case hasDigit(value):
		return false
	}
	words := strings.FieldsFunc(snakeCase(value), func(c rune) bool { return strings.ContainsRune("_ /:", c) })
	if len(words) == 0 {
		return false
	}
	last := strings.TrimRight(words[len(words)-1], "*!?")
	isPlain := !slices.ContainsFunc(words, func(word string) bool { return !isWord(strings.TrimPrefix(word, "#")) })
	inOtherScript := strings.ContainsFunc(value, func(c rune) bool { return unicode.IsLetter(c) && !unicode.Is(unicode.Latin, c) })
	isTranslation := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(passwordWords, word) })
	isRoute := route().MatchString(value) && (strings.ContainsAny(value[:1], "/#.") || hinted(value)&nameBit != 0)
	return inOtherScript || isTranslation || isPlain && (slices.Contains(codeWords, last) || isRoute) || isRoute && strings.HasSuffix(value, "]")
}

// isLabel reports whether a string is a capitalised word for people. Only a password might be one too, and then in ASCII.
func isLabel(name, value string) bool {
	isASCII := !strings.ContainsFunc(value, func(c rune) bool { return c > unicode.MaxASCII })
	return capitalised().MatchString(value) && (!isASCII || isWord(value) && !strings.Contains(strings.ToLower(name), "pass"))
}

// isSecretOf judges a value that is known to be data, and not code, by how surely its name stands for a secret.
func isSecretOf(s strength, value string) bool {
	switch {
	case s == harmless || value == "":
		return false
	case isGenerated(value) && !isVocabulary(value):
		return true
	case s == weak:
		return isRandom(value) && looksRandom(value)
	}
	isSentence := strings.Contains(value, " ") && sentence().MatchString(value)
	return isValue(value) && !isVocabulary(value) && !isSentence
}

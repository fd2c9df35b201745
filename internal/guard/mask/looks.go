package mask

import (
	"slices"
	"strings"
	"unicode"
)

// This file judges whether a value looks like a secret. The less its place says, the stricter is the test that it gets.

const (
	leastRandom = 6  // letters and digits outside words, in a value that looks random
	longestWord = 40 // as long as a name in camel case gets
	shortestKey = 20
)

var (
	// wordShape is a word or a few in camel case, a year or a version, or both.
	wordShape     = compile(`^(?:(?:[A-Z]?[a-z]+|[A-Z]+)(?:\d?[A-Z][a-z]{2,})*(?:[A-Z]{2,4})?)?\d{0,4}$`)
	alphanumerics = compile(`[A-Za-z0-9]+`)
	wordLike      = compile(`[A-Z]?[a-z]{3,}|[A-Z]{2,}_[A-Z_]+|\*{3,}|\.{3}`)
	// noValue is what a listing shows beside a secret's name other than its value: a time, a file or an id.
	noValue    = compile(`^\d{4}-\d\d-\d\d|^\d+[a-zA-Z%]{0,3}$|\.[a-z]{1,4}(?::\d+)*[:,]?$|^[a-z]+(?:ed|ing)$|^-|^sha\d+[:-]|^[\w.-]+=[^=]`)
	wordInName = compile(`[A-Z][a-z]{2,}|[a-z]{3,}|[A-Z]{3,}_|_[A-Z]{3,}`)
	// longName is a name in code, however short its words are.
	longName = compile(`^[A-Z]{3,}\d?_\w+$|^[a-z]+(?:[A-Z][a-z]+\d?){4,}$`)
	hexOnly  = compile(`^[0-9a-f-]+$`)
	// technical is a name whose digits do not make it a password: an algorithm, a type, a version, a path or a resource.
	technical = compile(`(?i:sha|md|base|utf|int|float|bytes|aes|rsa|arm|amd)[_-]?(?:[158]|16|32|64|128|256|384|512|2048|4096)(?:\D|$)|(?i:pkcs|argon|rfc|iso)\d|25519|x509|x86|[_-]v\d+$|^(?i:test)[A-Z_]|` +
		`^[a-z0-9]+(?:-[a-z0-9]+)+$|[/\\=<>()\[\]:]|\.\d+\.|^[$%#]`)
	// wordsOnly is words joined by marks, as in a setting's or a header's name, or a number.
	wordsOnly = compile(`^(?:[_./:=+ -]*(?:[A-Z]?[a-z]{2,}|[A-Z]{2,}[_-]|[A-Z]{2,}$))+[_./:-]*\d{0,3}$|^(?:-?0x[0-9a-fA-F]{1,16}|0x[0-9a-fA-F]{40}|[\d.e+-]{1,15}|[\d.]+\.\d+)$`)
	// pathOrURL starts with a folder's name or a scheme, which base64 hardly ever does.
	pathOrURL = compile(`^(?:~|\.{0,2}|[A-Za-z]:)[/\\](?:\.?[A-Z]?[a-z ]{3,}[/\\])|^[a-z+]+://`)
)

// looksRandom reports whether a value is so unlike words that no other text would hold it.
func looksRandom(value string) bool {
	isIdentifier := len(value) <= longestWord && namesSecret(value) // as testEd25519PrivateKey is
	if isIdentifier || strings.ContainsAny(value, " \t\r\n") || strings.Contains(value, Placeholder) || pathOrURL.MatchString(value) {
		return false
	}
	random := 0
	for _, at := range randomRuns(value) {
		random += at[1] - at[0]
	}
	return random >= max(leastRandom, len(value)/4)
}

// randomRuns returns where the runs of letters and digits are that are no words.
func randomRuns(value string) [][]int {
	return slices.DeleteFunc(alphanumerics().FindAllStringIndex(value, -1), func(at []int) bool { return isWord(value[at[0]:at[1]]) })
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

// isWord reports whether a run of letters and digits is written and can be said as words are.
func isWord(run string) bool {
	const longestAbbreviation, mostConsonants = 5, 4
	if len(run) > longestWord || !wordShape.MatchString(run) {
		return false
	}
	letters := strings.TrimRight(run, "0123456789")
	var vowels, rare, consonants int
	for _, c := range letters {
		if c < 'a' && run != strings.ToUpper(run) {
			consonants = 0 // the next word starts
		}
		switch c |= 0x20; {
		case strings.ContainsRune("aeiouy", c):
			vowels, consonants = vowels+1, 0
		case strings.ContainsRune("jqxz", c):
			rare++
			fallthrough
		default:
			consonants++
		}
		if consonants > mostConsonants && len(letters) > longestAbbreviation {
			return false
		}
	}
	return len(letters) <= longestAbbreviation || vowels*6 >= len(letters) && rare <= 1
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
	return isValue(value) && !isVocabulary(value) && (!strings.Contains(value, " ") || neighbours(nil).isPassphrase(value))
}

// isEvident judges a value in a place that more often holds a label or a name, such as <string name="password">.
func isEvident(s strength, text string) bool {
	return s != harmless && isToken(text) && !isName(text) || s == strong && isPasswordLike(text)
}

// isRandom reports whether text looks made by a machine rather than of words.
func isRandom(text string) bool {
	const shortestRandom = 8
	if len(text) < shortestRandom || strings.ContainsAny(text, " \t") || !isValue(text) || isCode(text) {
		return false
	}
	if hasDigit(text) {
		return !wordsOnly.MatchString(text)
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
	inWords := len(text) - len(wordLike.ReplaceAllString(text, ""))
	return inWords < len(text)/2
}

// isToken reports whether text is a secret by its own looks, so that a name need only be near it.
func isToken(text string) bool {
	return looksRandom(text) && (isGenerated(text) || isRandom(text) && !noValue.MatchString(text))
}

// isName reports whether text is mostly words, as a long name in code or a path is, whatever digits it has.
func isName(text string) bool {
	inWords := 0
	for _, word := range wordInName.FindAllString(text, -1) {
		if isWord(word) && strings.ContainsAny(word, "aeiouyAEIOU") {
			inWords += len(word)
		}
	}
	return inWords*5 > len(text)*3 && !hexOnly.MatchString(text) || longName.MatchString(text)
}

// isPasswordLike reports whether text is one word of letters and digits, as people make passwords.
func isPasswordLike(text string) bool {
	const shortestPassword = 6
	mixed := hasDigit(text) && strings.ContainsFunc(text, unicode.IsLetter) && !strings.Contains(text, " ")
	return len(text) >= shortestPassword && mixed && !ruleList.MatchString(text) && !noValue.MatchString(text) && (isValue(text) || isGenerated(text))
}

// isSurelyPassword is isPasswordLike for a place that may as well hold a name, such as web2, sha256 or a commit's.
func isSurelyPassword(text string) bool {
	if technical.MatchString(text) || hexOnly.MatchString(text) || dotted.MatchString(text) || longName.MatchString(text) {
		return false
	}
	isMarked := countFunc(text, unicode.IsDigit) > 1 || strings.ContainsAny(text, "!@#%&*^") || looksRandom(text) && strings.ToLower(text) != text
	return isPasswordLike(text) && isMarked || isGenerated(text) && looksRandom(text)
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func countFunc(text string, counts func(rune) bool) int {
	return len(text) - len(strings.Join(strings.FieldsFunc(text, counts), ""))
}

// isKey reports whether a random word has letters of both cases throughout. Hashes, UUIDs and paths have few capitals or none.
func isKey(word string) bool {
	return len(word) >= shortestKey && countFunc(word, unicode.IsUpper) > len(word)/5 && countFunc(word, unicode.IsLower) > len(word)/6
}

// hasJumble is a quick test for a word that may be a password or a token: one with letters, and digits or several capitals.
func hasJumble(line string) bool {
	const shortestJumble, fewestLetters, fewestCapitals = 8, 3, 3
	var length, letters, capitals, digits int
	for _, c := range []byte(line) {
		switch length++; {
		case c <= ' ' || c == '"' || c == ':' || c == '=':
			length, letters, capitals, digits = 0, 0, 0, 0
		case '0' <= c && c <= '9':
			digits++
		case 'A' <= c && c <= 'Z':
			capitals++
		case 'a' <= c && c <= 'z':
			letters++
		}
		if length >= shortestJumble && letters+capitals >= fewestLetters && (digits > 0 || capitals >= fewestCapitals && letters > 0) {
			return true
		}
	}
	return false
}

package mask

import (
	"iter"
	"strings"
)

// leastRandom is how many letters and digits of a value must be outside words for it to look random.
const leastRandom = 6

// longestWord is as long as a name in camel case gets.
const longestWord = 40

var (
	// wordShape is a word or a few in camel case, a year or a version, or both.
	wordShape = lazy(`^(?:(?:[A-Z]?[a-z]+|[A-Z]+)(?:\d?[A-Z][a-z]{2,})*(?:[A-Z]{2,4})?)?\d{0,4}$`)
	// pathOrURL starts with a folder's name or a scheme, which base64 hardly ever does.
	pathOrURL = lazy(`^(?:~|\.{0,2}|[A-Za-z]:)[/\\](?:\.?[A-Z]?[a-z ]{3,}[/\\])|^[a-z+]+://`)
)

// looksRandom reports whether a value is so unlike words that no other text would hold it.
func looksRandom(value string) bool {
	if strings.ContainsAny(value, " \t\r\n") || strings.Contains(value, Placeholder) || pathOrURL().MatchString(value) {
		return false
	}
	if len(value) <= longestWord && namesSecret(value) {
		return false // as testEd25519PrivateKey does
	}
	random := 0
	for s := range randomRuns(value) {
		random += s.end - s.start
	}
	return random >= max(leastRandom, len(value)/4)
}

// randomRuns yields the runs of letters and digits that are no words.
func randomRuns(value string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for at := 0; at < len(value); at++ {
			start := at
			for at < len(value) && isAlphanumeric(value[at]) {
				at++
			}
			if at > start && !isWord(value[start:at]) && !yield(span{start: start, end: at}) {
				return
			}
		}
	}
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

// isWord reports whether a run of letters and digits is written and can be said as words are.
func isWord(run string) bool {
	const longestAbbreviation, mostConsonants = 5, 4
	if len(run) > longestWord || !wordShape().MatchString(run) {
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

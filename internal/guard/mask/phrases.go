package mask

import "strings"

// This file judges a value of several words. It may be a passphrase, a message, code, or a password and then a command.

// neighbours is a row and those around it, which show what kind of file it is from.
type neighbours []row

const neighbourRows = 2 // on each side

var (
	// phrase is several words that end a line, but for a comment.
	phrase = compile(`^([^\s#=(){}[\]<>|;:"'$` + "`" + `]+(?: [^\s#=(){}[\]<>|;:"$` + "`" + `]+){1,23})(?:\s*$|\s+#)`)
	// operation is code that has spaces but no brackets.
	operation = compile(`(?:^| )(?:[-+*/%&?|\\]+|await|else|typeof|None|null|nil|str|string)(?: |$)|^(?:new|not|!\w+) |^\S+ (?:or|and|if|as|in|is) \S+$|\w[._]\w+ | \w+[._]\w|[,{(\[]$|%[sdvq]|\{\w*\}`)
	// aboutSecret is text that speaks of a secret, as a label or a description does. "my secret phrase" is one itself.
	aboutSecret = compile(`(?i)\b(?:pass(?:word|phrase)|secret|token|key|credential)s?\b`)
	sentence    = compile(`^\p{Lu}|^\S+ \S+$|\b(?:an?|the|is|are|was|for|to|of|in|with|from|not?)\b`)
	ownWords    = compile(`(?i)\b(?:my|i|very|super|top)\b`)
	// message is how a form, a program or a manual speaks: it ends as a sentence, is a short label, or instructs or complains.
	message = compile(`[.?:…]$|^\p{Lu}\S* \S+$|^\p{Lu}.*[^\x00-\x7f]|^[^\P{Lu}A-Z]|(?i)\b(?:please|enter|must|should|can(?:not|'t)|too|least|required|optional|` +
		`(?:in)?valid|incorrect|wrong|missing|denied|fail\w*|error|unknown|changed|updated|expired|empty|blank|characters?|use[ds]?|users?|` +
		`account|log ?in|sign\w*|auth\w*|confirm\w*|default|value|generated|see|specif\w+|provided?|set|match\w*|found|available|supported|stored)\b`)

	// proseEntry is a setting whose value is for people, and dataEntry one whose value is for a program.
	proseEntry = compile(`\w["']? *(?:=>|[:=]) *["']?(\p{Lu}[\pL-]+["',]*\s*$|[\pL'-]+,? \pL.*)`)
	dataEntry  = compile(`(?i:host(?:name)?|server|port|user(?:name)?|login|database|db|ssid|ur[il])["']? *[:=] *["']?[a-z\d][\w.:/@-]*["']?,?\s*$`)

	// scriptLine is a line that only a shell script has.
	scriptLine = compile(`^\s*(?:#!|(?:set|cd|echo|exec|exit|source|if|then|else|fi|for|do|done)\b(?:$| [^<]*$))`)
	// thenCommand is a phrase that starts with a whole token, or goes on with a flag, a path or a well-known program.
	thenCommand = compile(`^\S{20,} | [-./~\\&]|^\S+ (?:\S*/|\S+\.(?:sh|py|js)\b|(?:psql|pg_\w+|mysql\w*|redis-cli|mongosh|npm|npx|pnpm|yarn|node|bun|deno|python3?|uv|` +
		`pytest|ruby|rails|bundle|php|java|mvn|gradle|dotnet|go|cargo|make|just|docker|kubectl|helm|terraform|aws|gh|git|curl|sshpass|restic|sudo|env|exec|bash|sh)(?: |$))`)
	// likeCommand is a phrase that goes on with a word formed as programs' names are, or with a subcommand.
	likeCommand = compile(`^\S+ (?:\w+[_-][\w-]+$|\w*(?:tool|ctl|cli|cmd|app|server|script|prog|program)(?: |$)|` +
		`(?:\S+ )?(?:run|start|serve|build|test|deploy|migrate|upgrade|install|init|sync|backup|restore|login|status|apply)(?: \S+)?$)`)
	// envLine is a line of an env file, or the start of a here-document that may hold one.
	envLine = compile(`^[\w.]+=|<<`)
)

// isPassphrase is neighbours.isPassphrase, with what a setting's name and syntax add to it.
func (s *setting) isPassphrase(value string) bool {
	twoWords := strings.Count(value, " ") == 1 && !s.quoted
	isProgramsMessage := s.name == "passwd" || s.name == "Password" && twoWords
	isMemoryAid := strings.EqualFold(s.name, "mnemonic") && sentence.MatchString(value) // and not a wallet's words
	isMakeRule := strings.HasSuffix(s.name, "-secret") && twoWords && s.before == ""
	isNamed := s.strength == strong || s.name == "psk" || shortForPassword.MatchString(s.name) && s.near.count(dataEntry.MatchString) > 0
	return isNamed && !isProgramsMessage && !isMemoryAid && !isMakeRule && s.near.isPassphrase(value)
}

// isPassphrase judges the words after a secret's name. Among a server's settings nearly any words are a secret, and among
// translations none are.
func (near neighbours) isPassphrase(words string) bool {
	describes := aboutSecret.MatchString(words) && sentence.MatchString(words) && !ownWords.MatchString(words)
	if describes || operation.MatchString(words) {
		return false
	}
	return near.count(dataEntry.MatchString) > 0 || !message.MatchString(words) && near.count(isProseEntry) < 2
}

func (near neighbours) count(matches func(line string) bool) (count int) {
	for _, r := range near {
		if matches(r.text[:min(len(r.text), reach)]) {
			count++
		}
	}
	return count
}

// isProseEntry reports whether a line holds text for people, and surely no passphrase.
func isProseEntry(line string) bool {
	m := proseEntry.FindStringSubmatch(line)
	return m != nil && (!mayName(line) || isVocabulary(strings.Trim(m[1], "\"', \r")) || message.MatchString(m[1]))
}

// isCommand judges the words in NAME=two words, which are one value to env and dotenv, and a value and a command to a shell.
// In doubt they are a value, so that no part of one is shown.
func (s *setting) isCommand(words string) bool {
	isTraceOrRecipe := s.before == "+ " || s.before == "\t"
	inEnvFile := s.near.count(envLine.MatchString) > 1
	isLikely := s.near.count(scriptLine.MatchString) > 0 || likeCommand.MatchString(words) && !phraseName.MatchString(s.name)
	return isTraceOrRecipe || thenCommand.MatchString(words) || isLikely && !inEnvFile
}

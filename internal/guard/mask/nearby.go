package mask

import (
	"slices"
	"strings"
)

// This file finds the tokens that no syntax ties to a name. It goes by their looks, and by the words near them.

// nearness is how many bytes may lie between a token and a word that shows it to be secret.
const nearness = 80

// relatedHints are in each word of relatedWord that has none of nameHints.
const relatedHints = "login crypt cipher fernet cookie hmac signwith bot. unseal"

var (
	longWord = compile(`[\w+/~-]{16,}(?:\.[\w-]{6,})*={0,2}`)
	stars    = compile(`\*{3,}`)
	nameWord = compile(`/?[\w.-]+`)
	// relatedWord has to do with secrets, but names none.
	relatedWord = compile(`(?i:login|auth(?:[^o]|$)|credential|secret|crypt\b|cipher\b|fernet|cookie|hmac|signwith|unseal|\bbot\.|[\W_]key\b|^key\b)|Key\b`)
	// ownName is the field or the flag whose value comes next.
	ownName = compile(`([\w.-]+)(?:\\?["']?[=:]|["']: +| =>? )[\\"']*$|(?:^|[,{(]) *([\w.-]+): +["']?$|(--[\w-]+) +["']?$`)
	// publicName is a name for what is random but no secret.
	publicName = compile(`(?:(?i:(?:^|[\W_])(?:[a-z]{0,2}u?id|ids|sid|h1|ref|rev|tag|etag|nonce|cursor|arn|name|path|file)|` +
		`commit|version|revision|digest|hash|sha\d*|md5|checksum|integrity|print|request|trace|signature|address|(?:page|next)_?token)|I[Dd])\W{0,4}$|` +
		`(?i:pub|cert|ssh-|ecdsa-|(?:site|host|cache|idempotency|partition|sort|object|blob|s3|websocket)[ _-]?key)`)
	// besideSecret names the field in which a secret that was named earlier may stand.
	besideSecret = compile(`(?i)(?:value|body|key|login|base64)$`)
	// loginWith is a call or a command that takes nothing but a secret.
	loginWith = compile(`(?i)(?:login|auth|unseal)(?:[ =]|\((?:key=)?["'])$`)
	// namedAfter follows a token that is named last, as in setValue("...", forHeader: "X-API-Key").
	namedAfter = compile(`^(?:", *\w+: *"| \(| +# *)([\w -]+)`)
	// objectID is how a service numbers its objects, as in price_1MoBy5LkdIwHu7ix.
	objectID     = compile(`^[a-z]+_`)
	variableLine = compile(`^(?:export |declare -x |\s*- )?[A-Z][A-Z0-9_]+(?:=|: )["']?(?:[\w-]+=)?$`)
)

// nearbyTokens returns the random words in a line that the words around them show to be secrets.
func nearbyTokens(line string) (spans []span) {
	before, done := "", 0 // before is as it will be shown, so that masking twice finds no more
	for _, m := range longWord().FindAllStringIndex(line, -1) {
		before += stars.ReplaceAllString(line[done:m[0]], Placeholder)
		before = before[max(len(before)-nearness, 0):]
		word, after := line[m[0]:m[1]], line[m[1]:min(m[1]+nearness, len(line))]
		if standsAlone(before, word, after) && isToken(word) && !isName(word) && isNamedNearby(before, word, after) {
			spans, word = append(spans, span{start: m[0], end: m[1]}), Placeholder
		}
		before, done = before+word, m[1]
	}
	return spans
}

// standsAlone reports whether a word is no part of a call, a file's name, an address or a PEM block, and no digest or short hash.
func standsAlone(before, word, after string) bool {
	const shortestHex = 24
	goesOn := len(after) > 1 && (after[0] == '(' || strings.ContainsAny(after[:1], ".@") && isAlphanumeric(after[1]))
	goesBack := before != "" && strings.ContainsAny(before[len(before)-1:], `@.\$%`)
	isHash := strings.HasPrefix(word, "sha") && technical.MatchString(word) || len(word) < shortestHex && hexOnly.MatchString(word)
	return !goesOn && !goesBack && !isHash && !strings.Contains(before+word, "-----")
}

// isNamedNearby asks more of the words around a token that may be a hash or an id than of those around a key.
func isNamedNearby(before, word, after string) bool {
	statement := before[strings.LastIndexByte(before, ';')+1:]
	name, key := group(ownName, statement, 0).in(statement), isKey(word)
	mayHoldSecret := name == "" || besideSecret.MatchString(name) || key && relatedWord.MatchString(name)
	switch {
	case publicName.MatchString(statement):
		return false
	case key && variableLine.MatchString(before):
		return !objectID.MatchString(word)
	case !mayHoldSecret:
		return false
	case key && relatedWord.MatchString(statement), namesAnySecret(group(namedAfter, after, 0).in(after)):
		return true
	}
	isUUID, nameIsTaken := strings.Count(word, "-") == 4, strings.Contains(statement, Placeholder)
	return loginWith.MatchString(statement) && !isUUID || (key || !nameIsTaken) && namesAnySecret(statement)
}

// namesAnySecret reports whether text holds a secret's name, other than in a path or a test's name.
func namesAnySecret(text string) bool {
	return slices.ContainsFunc(nameWord().FindAllStringIndex(text, -1), func(m []int) bool {
		return text[m[0]] != '/' && !isTestName(text[m[0]:m[1]]) && strengthOf(withQualifier(text, m[0], m[1])) != harmless
	})
}

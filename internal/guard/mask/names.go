package mask

import (
	"strings"
	"unicode"
)

// A strength is how surely a name stands for a secret.
type strength int

const (
	harmless strength = iota
	weak              // it has other meanings, as "token" has, so its value must look random
	strong            // any value is a secret, unless it is code or a placeholder
)

// nameHints are in every name that the patterns below match.
const nameHints = "pass pwd _pw rootpw secret token key auth credential salt pepper psk _pat _cookie mnemonic phrase _seed private-l"

// qualifiers may follow the word that makes a name secret, as in SECRET_KEY_BASE and DB_PASSWORD_PROD.
const qualifiers = `(?:_(?:base|base64|b64|hex|value|string|plain|old|new|prod|production|staging|dev|test|live|local|v?\d+))*\d*$`

// These match a name in snake case.
var (
	strongName = compile(`(?:passwor[dt]|userpwd|passwd|requirepass|passphrase|(?:pass|recovery|seed)_phrase|secret|mnemonic|` +
		`(?:api|secret|secret_access|encryption|signing|master|license)_?key|` +
		`(?:api|auth|access|refresh|bearer|bot|admin|private)_?token|` +
		`(?:db|database|mysql|pg|postgres|redis|mongo|rabbitmq|smtp|mail|email|ftp|admin|root|user|auth|proxy|ssh|store|sql|ldap|imap|mq|amqp|vnc|wifi|vpn|sudo|login|app|basic|keystore|default|become|bind)_?(?:pass|pwd|pw))` + qualifiers)
	weakName = compile(`(?:token|(?:^|_)(?:pass|pwd|auth|credentials?|salt|pepper|psk)|_pw|(?:github|gh|gitlab|devops|azure|ado|docker|airtable)_pat|(?:passwords|secrets|(?:api|private)_keys)|otp_seed|client_key_data|^key\d|` +
		`(?:access|private|app|application|auth|client|service|role|account|session|hmac|jwt|admin|shared|subscription|write|deploy|consumer|functions|tls|crypto|cipher|decryption|validation|aes|sign|webhook|preshared|unseal|recovery|integration|routing|static)_?key)` + qualifiers)
	// weakVariable is for names in capitals, as the environment has them.
	weakVariable = compile(`_(?:key|cookie)` + qualifiers + `|(?:^|_)(?:secret|password|token|api_key)_`)
	// action starts the name of a route, a target or a button that does something with a secret.
	action = compile(`^(?:reset|change|check|get|set|update|validate|verify|toggle|enter|rotate|generate|gen|create|delete|edit|copy|` +
		`recover|request|send|wrong|incorrect|missing|lost|label|on|handle|scan|fetch|load|sync|encrypt|decrypt|print|revoke|confirm|repeat|retype)_`)
	// harmlessName ends like a secret's, or starts like one, and is not.
	harmlessName = compile(`(?:^|_)(?:public|pub|publishable|site|gpg|cache|idempotency|partition|sort|primary|foreign|object|s3)_key|` +
		`(?:page|next|continuation|pagination|sync|cancel|cancellation)_token|^(?:old)?pwd$|` +
		`^(?:is|has|use|no|show|hide|require|allow|skip|ask|forgot|invalid|existing|image_pull)_|nopasswd|` +
		`_(?:id|name|file|path|dir|url|uri|arn|type|length|size|ttl|endpoint|header|hash(?:er)?|algorithm|version|address|sha|sha256|digest|fingerprint|commit|at|pattern|regex|prefix)$`)
	// referenceName mostly says, in Kubernetes and Helm, where a secret is kept.
	referenceName    = compile(`^secret(?:Key)?$|[a-z]SecretKey$|(?i:tls|key|password|token|credentials?|pull)Secret$`)
	shortForPassword = compile(`^(?:pass|[Pp]wd|psk)$`)
	phraseName       = compile(`(?i)phrase|mnemonic`)
)

func strengthOf(name string) strength {
	if !mayName(name) {
		return harmless
	}
	switch snake := snakeCase(name); {
	case name == "Pwd" || name == "pwd", name == "PASS" || name == "token": // a connection string's; and the commonest, for speed
		return weak
	case harmlessName.MatchString(snake):
		return harmless
	case strongName.MatchString(snake):
		if action.MatchString(snake) {
			return weak
		}
		return strong
	case weakName.MatchString(snake), isCapitals(name) && weakVariable.MatchString(snake):
		return weak
	}
	return harmless
}

func isCapitals(name string) bool { return !strings.ContainsFunc(name, unicode.IsLower) }

// snakeCase writes dbPassword, db.password and DB-PASSWORD alike.
func snakeCase(name string) string {
	var snake strings.Builder
	previous := ' '
	for _, c := range strings.Trim(name, "-._") {
		switch {
		case c == '-' || c == '.':
			c = '_'
		case unicode.IsUpper(c) && (unicode.IsLower(previous) || unicode.IsDigit(previous)):
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(c))
		previous = c
	}
	return snake.String()
}

package mask

import (
	"math/bits"
	"strings"
	"unicode"
)

// A rule finds one family of secrets within a line.
type rule struct {
	hints   string // words of three bytes or more; every match holds one, in some case
	pattern string // its group, if it has one, is the secret
	unless  string // a pattern for the matches that are no secret
	accept  func(secret string) bool
}

// rules run in order, so a token inside a header or a URL counts once.
var rules = [...]rule{
	{hints: "ghs_", pattern: `ghs_\d+_eyJ[\w-]+\.[\w-]+\.[\w-]+`},
	{hints: "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", pattern: `gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}`},
	{hints: "glpat- glrt- gldt- glptt- glcbt- gloas- glagent- glft- glsoat- glimt- glffct-", pattern: `gl(?:pat|rt|dt|ptt|cbt|oas|agent|ft|soat|imt|ffct)-[\w-]{20,}(?:\.\w\w\.\w+)?`},
	{hints: "xox xapp-", pattern: `(?:xox[abceprs]|xapp)-\d[A-Za-z0-9-]{10,}`},
	{hints: "hooks.slack.com", pattern: `hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{24,})`},
	{hints: "pypi-age", pattern: `pypi-AgE[\w-]{30,}`},
	{hints: "dckr_ gocspx-", pattern: `(?:dckr_[op]at_|GOCSPX-)[\w-]{24,}`},
	{hints: "age-secret-key-", pattern: `AGE-SECRET-KEY-(?:PQ-)?1[A-Z0-9]{50,}`},
	{hints: "eyj", pattern: `\beyJ[\w-]{8,}\.[\w-]{3,}\.[\w-]{8,}`},
	{hints: "sk-", pattern: `\bsk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,})`},
	{hints: "k_live_ k_test_ whsec_", pattern: `\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}`},
	{hints: "aiza ya29.", pattern: `\b(?:AIza[\w-]{35,}|ya29\.(?:\w\.)?[\w-]{20,})`},
	{hints: "npm_ hf_ gsk_ xai- lin_api_", pattern: `\b(?:npm_|hf_|gsk_|xai-|lin_api_)[A-Za-z0-9]{30,}`},
	{hints: "_v1_ shpat_ shpss_ shpca_ shppa_", pattern: `\b(?:do[opr]_v1|shp(?:at|ss|ca|pa))_[a-fA-F0-9]{32,}`},
	{hints: "sg. hvs. hvb.", pattern: `\b(?:SG\.[\w-]{20,}\.[\w-]{30,}|hv[sb]\.[\w-]{24,})`},
	{hints: "absk", pattern: `\bABSK[A-Za-z0-9+/]{40,}=*`},
	{hints: "bedrock-api-key-", pattern: `bedrock-api-key-[A-Za-z0-9+/]{20,}=*`},
	{hints: "7q~ 8q~", pattern: `[\w~.-]{3}[78]Q~[\w~.-]{30,}[\w~-]`},
	{hints: "aq. 1//0", pattern: `\b(?:AQ\.|1//0)[\w-]{30,}`, accept: isRandom},
	{hints: "key= code=", pattern: `[?&](?:key|code)=([\w%+/-]{20,}=*)`, accept: isToken},
	{hints: "key", pattern: `(?i:[\w-]*key)["']? *[=:] *["']?([\w+/-]{28,}=*)(?:$|[^\w+/.-])`, unless: `(?i)^[\w-]*(?:pub|site|host|cache|idempotency|partition|sort|object|blob|s3)`, accept: isKey},
	{hints: "sig= signature=", pattern: `[?&;](?:sig|(?:X-\w+-)?Signature)=([\w%+/~-]{27,}=*)`},
	{hints: ":aa", pattern: `\d{8}:(AA[\w-]{33})`, accept: isGenerated}, // a Telegram bot's
	{hints: "::add-mask::", pattern: `::add-mask::([^\s"']+)`, accept: isValue},
	{hints: `"k": "d":`, pattern: `"[kd]": *"([\w-]{43,})"`, accept: isGenerated},                                            // a JSON web key's private part
	{hints: "$1$ $5$ $6$ $y$ $2a$ $2b$ $2y$ $apr1$ $argon2", pattern: `\$(?:[156y]|2[aby]|apr1|argon2\w+)\$[\w$=,./+]{28,}`}, // a password's hash, which can be cracked
	{hints: "secret_id secret-id secretid", pattern: `(?i:secret[_-]?id)\W+([0-9a-f]{8}-[0-9a-f-]{27})`},                     // Vault's; other secrets' ids are no UUIDs
	{hints: "/api/webhooks/", pattern: `discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})`},
	{hints: "akia asia", pattern: `\bA[KS]IA[A-Z0-9]{16}\b`},
	{ // AWS's and Azure's secret keys have no form of their own, only a name
		hints: "secret_ secretaccess secretkey session_token sessiontoken accountkey sharedaccesskey",
		pattern: `(?i:secret_?access_?key|aws_?secret_?key|session_?token|accountkey|sharedaccesskey)` +
			`[\\"']*[ \t:=]+[\\"']*([A-Za-z0-9/+]{40,}=*)`,
	},
	{hints: "authorization", pattern: `(?i:authorization[\\"']*(?:[ \t]*[:=,]| +["'])[ \t\\"']*(?:bearer|basic|token|bot|ssws|api-?key|negotiate|ntlm)) +([\w.~+/-]{8,}=*)`, accept: isValue},
	{hints: "cookie:", pattern: `(?i:cookie: .*(?:session|sess|sid)\w*)=([\w%.+/:-]{16,}=*)`, accept: isRandom},
	{hints: "bearer", pattern: `\b(?i:bearer) +([\w.~+/-]{20,}=*)`, accept: isRandom},
	{ // a URL's password that holds a slash, which is not a port and a path
		hints:   "://",
		pattern: `\w*://[\w.%+@-]*:((?:[^\s"@/]*@[^\s"@/.:]*|[^\s"@/]*)/[^\s"@]*)@(?:sha\d+:|[\w\[])`,
		unless:  urlTemplate + `|@sha\d+:|://.*://|^(?:http|ws|file)\w*://[^:]*:(?:\d*|[$%{<][^/]*)/|:\d+/.*[?=]|://[A-Za-z]:/`,
	},
	{hints: "://", pattern: `://[^\s/:"\[]*:([^\s/"]+)@(?:sha\d+:)?`, unless: urlTemplate + `|@sha\d+:|:\d+[?#,'].*[=,]`},
	{hints: "://", pattern: `://([0-9A-Za-z]{24,})@`, accept: looksRandom}, // a key as the user, as in Sentry's DSN
	// a password that follows the user in a call's arguments
	{hints: "auth( auth=( login( credential( credentials( connect( connection( pdo(", pattern: `(?i:(?:auth=?|login|credentials?)\((?:[^(),]+, *){1,3}|(?:connect(?:ion)?|PDO)\((?:[^(),]+, *){2})["']([^\s"']*\d[^\s"']*)["']`, accept: isPasswordLike},
	{hints: "jwt.", pattern: `(?i:jwt)\.(?:sign|verify|encode|decode)\((?:\{[^{}]*\}|[^(),]+), *["']([^\s"']+)["']`, accept: isValue},
	{hints: "mysql mariadb", pattern: `\b(?:mysql|mariadb)[\w-]* (?:[^|;&]* )?-p['"]?([^\s'"]{3,})`, accept: isValue},
	{hints: "sshpass redis-cli", pattern: `\b(?:sshpass +-p|redis-cli (?:[^|;&]* )?-a) *['"]?([^\s'"]{3,})`, accept: isValue},
	{hints: "login mongo twine cqlsh -keychain", pattern: `\b(?:(?:docker|podman|buildah|skopeo|nerdctl|oras|crane|registry|az|oc|cf) login|twine upload|cqlsh|(?:unlock|create)-keychain|mongo(?:sh|dump|restore|export|import)?) (?:[^|;&]* )?-p[ =]+['"]?([^\s'"-][^\s'"]{2,})`, accept: isValue},
	{hints: "sqlcmd ipmitool mosquitto_ zip", pattern: `\b(?:sqlcmd|ipmitool|mosquitto_[ps]ub|zip|unzip) (?:[^|;&]* )?-P +['"]?([^\s'"]{3,})`, accept: isValue}, //nolint:misspell // the broker's name
	{hints: "smbclient", pattern: `\bsmbclient (?:[^|;&]* )?-U *['"]?[^\s%]+%([^\s'"]{3,})`, accept: isValue},
	{hints: "vault", pattern: `\bvault (?:login|operator unseal) +([\w.+/=-]{16,})`, accept: isToken},
	{hints: "ldap", pattern: `\bldap[a-z]+ (?:[^|;&]* )?-w +['"]?([^\s'"]{3,})`, accept: isValue},
	{hints: "htpasswd", pattern: `\bhtpasswd +-\w*b\w* +(?:\S+ +){1,2}['"]?([^\s'"|>]{3,})['"]?\s*$`, accept: isValue},
	{hints: "pass", pattern: ` -(?:pass(?:in|out|word)? +['"]?pass:|(?:src|dest)?(?:store|key)pass +['"]?)([^\s'"]{3,})`, accept: isValue},
	{hints: "-stdin sudo chpasswd secret", pattern: `\b(?:echo(?: -n)?|printf(?: '?%s'?)?) +['"]?(?:\w+:)?([^\s'"]{3,})['"]? *\| *(?:sudo -S|(?:sudo )?chpasswd|[^|;&]*(?:--password-stdin| secrets? (?:create|set|put) ))`, accept: isValue},
	{hints: "-asplaintext", pattern: `(?i:ConvertTo-SecureString +(?:-String +)?)['"]([^'"]{3,})['"]`, accept: isValue},
	{hints: "@tcp @unix(", pattern: `[\w.-]+:([^\s"'` + "`" + `]+)@(?:tcp[46]?|unix)\(`, unless: urlTemplate, accept: isValue}, // Go's MySQL driver
	{hints: "sqlplus oracle:", pattern: `(?:\bsqlplus +(?:-\w+ +)*|:oracle:\w+:)\w+/([^\s"']+)@`, accept: isValue},
	{hints: "ls0tls1crudjti", pattern: `LS0tLS1CRUdJTiB(?:SU0EgUFJJVkFU|QUklWQVRF|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZB)[A-Za-z0-9+/]{20,}=*`}, // a private key in base64
	{hints: "curl", pattern: `\bcurl (?:[^|;&]* )?(?:-u|--user)[ =]*['"]?[^\s:'"]*:([^\s'"]{3,})`, accept: isValue},
	{hints: "identified password", pattern: `(?:(?i:identified (?:with \w+ )?by|(?:with|encrypted|login) password)|PASSWORD(?: FOR \S+ =)?) '([^']{3,})'`, accept: isValue},
	{hints: "password", pattern: `(?:\bmachine \S+ .*|\blogin \S+ +|^ *)password +([^\s'"]{3,})\r?$`, unless: `^ *password +[A-Za-z.*\[\]_,;:]+\r?$`, accept: isValue},
	{hints: "requirepass masterauth rootpw bindpw", pattern: `^(?:requirepass|masterauth|rootpw|bindpw)[ \t]+"?([^\s"]+)`, accept: isValue},
}

// urlTemplate matches a variable, a template, stars or the word itself where a URL's password would be.
const urlTemplate = `:(?:\$[A-Z_][A-Z_0-9]*|[$#]?\{.*\}|\$\(.*\)|<.*>.*|%[sv]|\*+|x{4,})@|//user(?:name)?:password@`

// findSecrets returns the secrets that one line shows by their form or by their name, in order.
// Each rule sees the line with what the earlier ones found hidden.
func findSecrets(line string, hints uint64) (all []span) {
	masked := line
	add := func(found []span) {
		if len(found) > 0 {
			all = union(append(unmasked(found, all), all...))
			masked = hide(line, all)
		}
	}
	for left := hints &^ nameBit; left != 0; left &= left - 1 {
		add(ruleIndex().rules[bits.TrailingZeros64(left)].find(masked))
	}
	if hints&nameBit != 0 {
		add(namedSecrets(masked))
	}
	add(pgpassPassword(masked))
	return all
}

// pgpassLine is host:port:database:user:password, perhaps behind grep's prefix, a line number or a diff's mark.
var pgpassLine = lazy(`^(?:\S*pgpass\S*?:(?:\d+:)?|\s*\d+\t|[+-])?[\w.*/-]+:(?:\d{4,5}|\*):(?:\*|[A-Za-z_][\w-]*):(?:\*|[A-Za-z_][\w.@-]*):((?:[^\s:\\]|\\.)+)\r?$`)

// pgpassPassword is no rule, since such a line has no word to hint at it.
func pgpassPassword(line string) []span {
	const colons = 4
	if len(line) > 2*reach || strings.Count(line, ":") < colons || strings.Contains(strings.TrimSpace(line), " ") {
		return nil
	}
	m := pgpassLine().FindStringSubmatchIndex(line)
	isAddress := strings.Trim(line, "0123456789abcdefABCDEF:/\r") == ""
	if m == nil || isAddress || !isValue(line[m[2]:m[3]]) || strings.HasSuffix(line[:m[3]], ":username:password") {
		return nil
	}
	return []span{{start: m[2], end: m[3]}}
}

// unmasked moves spans that were found in a masked line to their places in the line itself. Both lists are in order.
func unmasked(found, hidden []span) []span {
	shift, passed := 0, 0
	move := func(offset int) int {
		for ; len(hidden) > 0 && hidden[0].start < offset+shift; hidden = hidden[1:] {
			shift += hidden[0].end - hidden[0].start - len(Placeholder)
			passed = hidden[0].end
		}
		return max(offset+shift, passed)
	}
	for i := range found {
		found[i].start = move(found[i].start)
		found[i].end = move(found[i].end)
	}
	return found
}

func (r *compiledRule) find(line string) (spans []span) {
	for _, match := range r.pattern().FindAllStringSubmatchIndex(line, -1) {
		secret := span{start: match[len(match)-2], end: match[len(match)-1]}
		if r.hides(line[match[0]:match[1]], line[secret.start:secret.end]) {
			spans = append(spans, secret)
		}
	}
	return spans
}

func (r *compiledRule) hides(match, secret string) bool {
	excepted := r.unless != nil && r.unless().MatchString(match)
	return !excepted && !strings.Contains(secret, Placeholder) && (r.accept == nil || r.accept(secret))
}

// isKey judges the value of any name that ends in "key". Most such values are paths, ids or digests, which have few capitals.
func isKey(text string) bool {
	capitals := len(text) - len(strings.Join(strings.FieldsFunc(text, unicode.IsUpper), ""))
	return capitals > len(text)/5 && !isCapitals(text) && !isName(text)
}

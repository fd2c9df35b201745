package mask

import (
	"math/bits"
	"strings"
	"unicode"

	"termbridge/internal/text/lazy"
)

// A rule finds one family of secrets within a line.
type rule struct {
	hints   string      // words of three bytes or more, with ␣ for a space; a line is searched only if it has one, in any case
	pattern lazy.Regexp // its group, if it has one, is the secret
	unless  lazy.Regexp // the matches that are no secret
	accept  func(secret string) bool
}

// token is a rule for a form that only a secret has.
func token(hints, pattern string) rule { return rule{hints: hints, pattern: compile(pattern)} }

// place is a rule for a place where a secret may stand. accept judges what stands there.
func place(hints, pattern string, accept func(string) bool) rule {
	return rule{hints: hints, pattern: compile(pattern), accept: accept}
}

func (r rule) except(pattern string) rule {
	r.unless = compile(pattern)
	return r
}

// These are parts of the rules' patterns.
const (
	otherArgs = ` (?:[^|;&]* )?`
	argument  = `['"]?([^\s'"]{3,})`
	// bareWord leaves out the punctuation that ends a field or a statement.
	bareWord = `([\pL\d!@#%^&*][^\s'"` + "`" + `,;:{}()]{7,})(?:$|[\s'",;}])`
	userName = `[\w.@\\-]+`
	// passwordWord ends a name or a phrase that a password may follow.
	passwordWord = `(?i:pass(?:word|wd|phrase)|[_-]pass|pwd|[ _-]pw|community|identified by|key content)`
	// takesPassword is a sign that a command's -p is no port, path or project: it names a user, an archive or a certificate.
	takesPassword = `(?: -[uU] ?\w| --user| /u(?:ser)?:| login |\.(?:7z|rar|zip|pfx|p12)\b)`
	passwordFlag  = ` (?:-[pP] ?|/[pP][ :])['"]?`
	// urlTemplate is a variable, a template, stars or the word itself where a URL's password would be.
	urlTemplate = `:(?:\$[A-Z_][A-Z_0-9]*|[$#]?\{.*\}|\$\(.*\)|<.*>.*|%[sv]|\*+|x{4,})@|//user(?:name)?:password@`
)

// rules run in order, so a token inside a header or a URL counts once.
var rules = [...]rule{
	token("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", `ghs_\d+_eyJ[\w-]+\.[\w-]+\.[\w-]+|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}`),
	token("glpat- glrt- gldt- glptt- glcbt- gloas- glagent- glft- glsoat- glimt- glffct-", `gl(?:pat|rt|dt|ptt|cbt|oas|agent|ft|soat|imt|ffct)-[\w-]{20,}(?:\.\w\w\.\w+)?`),
	token("xox xapp-", `(?:xox[abceprs]|xapp)-\d[A-Za-z0-9-]{10,}`),
	token("pypi-age dckr_ gocspx- age-secret-key-", `pypi-AgE[\w-]{30,}|(?:dckr_[op]at_|GOCSPX-)[\w-]{24,}|AGE-SECRET-KEY-(?:PQ-)?1[A-Z0-9]{50,}`),
	token("eyj", `\beyJ[\w-]{8,}\.[\w-]{3,}\.[\w-]{8,}|\bsk\.eyJ[\w.-]{30,}`),
	token("sk-", `\bsk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,})`),
	token("k_live_ k_test_ whsec_", `\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}`),
	token("aiza ya29.", `\b(?:AIza[\w-]{35,}|ya29\.(?:\w\.)?[\w-]{20,})`),
	token("npm_ hf_ gsk_ xai- lin_api_", `\b(?:npm_|hf_|gsk_|xai-|lin_api_)[A-Za-z0-9]{30,}`),
	token("_v1_ shpat_ shpss_ shpca_ shppa_", `\b(?:do[opr]_v1|shp(?:at|ss|ca|pa))_[a-fA-F0-9]{32,}`),
	token("sg. hvs. hvb.", `\b(?:SG\.[\w-]{20,}\.[\w-]{30,}|hv[sb]\.[\w-]{24,})`),
	token("absk bedrock-api-key- iqojb3j", `(?:\b(?:ABSK|IQoJb3J)[A-Za-z0-9+/]{20}|bedrock-api-key-)[A-Za-z0-9+/]{20,}=*`),
	token("7q~ 8q~", `[\w~.-]{3}[78]Q~[\w~.-]{30,}[\w~-]`),
	token("akia asia", `\bA[KS]IA[A-Z0-9]{16}\b`),
	token("ls0tls1crudjti", `LS0tLS1CRUdJTiB(?:SU0EgUFJJVkFU|QUklWQVRF|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZB)[A-Za-z0-9+/]{20,}=*`), // a private key in base64
	token("$1$ $5$ $6$ $y$ $2a$ $2b$ $2y$ $apr1$ $argon2", `\$(?:[156y]|2[aby]|apr1|argon2\w+)\$[\w$=,./+]{24,}`),             // a password's hash, which can be cracked
	place("aq. 1//0", `\b(?:AQ\.|1//0)[\w-]{30,}`, isRandom),
	place(":aa", `\d{8}:(AA[\w-]{33})`, isGenerated),           // a Telegram bot's
	place(`"k": "d":`, `"[kd]": *"([\w-]{43,})"`, isGenerated), // a JSON web key's private part
	place("::add-mask::", `::add-mask::([^\s"']+)`, isValue),
	// These names are not secret by themselves. Vault's secret_id is a UUID, and other secrets' ids are not.
	token("secret_id secret-id secretid", `(?i:secret[_-]?id)\W+([0-9a-f]{8}-[0-9a-f-]{27})`),
	token("secret_ secretaccess secretkey session_token sessiontoken accountkey sharedaccesskey",
		`(?i:secret_?access_?key|aws_?secret_?key|session_?token|accountkey|sharedaccesskey)[\\"']*[ \t:=]+[\\"']*([A-Za-z0-9/+]{40,}=*)`),

	// Headers.
	place("authorization", `(?i:authorization[\\"']*(?:[ \t]*[:=,]| +["'])[ \t\\"']*(?:bearer|basic|token|bot|ssws|api-?key|negotiate|ntlm)) +([\w.~+/-]{8,}=*)`, isValue),
	place("cookie sessionid= sessid=", `(?i:(?:cookie: |--cookie | -b ).*(?:session|sess|sid)\w*)=([\w%.+/:-]{16,}=*)`, isRandom),
	place("bearer", `\b(?i:bearer) +([\w.~+/-]{20,}=*)`, isRandom),

	// URLs. The first of the passwords holds a slash, and must not be a port and a path.
	token("://", `\w*://[\w.%+@-]*:((?:[^\s"@/]*@[^\s"@/.:]*|[^\s"@/]*)/[^\s"@]*)@(?:sha\d+:|[\w\[])`).
		except(urlTemplate + `|@sha\d+:|://.*://|^(?:http|ws|file)\w*://[^:]*:(?:\d*|[$%{<][^/]*)/|:\d+/.*[?=]|://[A-Za-z]:/`),
	token("://", `://[^\s/:"\[]*:([^\s/"]+)@(?:sha\d+:)?`).except(urlTemplate + `|@sha\d+:|:\d+[?#,'].*[=,]`),
	place("://", `://([0-9A-Za-z]{24,})@`, looksRandom),                                                // a key as the user, as in Sentry's DSN
	place("@tcp @unix(", `[\w.-]+:([^\s"'`+"`"+`]+)@(?:tcp[46]?|unix)\(`, isValue).except(urlTemplate), // Go's MySQL driver
	place("sqlplus oracle:", `(?:\bsqlplus +(?:-\w+ +)*|:oracle:\w+:)\w+/([^\s"']+)@`, isValue),
	place("key= code= appid= %3d", `(?:[?&](?:key|code|appid)=|(?i:token|key|secret)%3D)([\w%+/-]{20,}=*)`, isToken),
	token("sig= signature=", `[?&;](?:sig|(?:X-\w+-)?Signature)=([\w%+/~-]{27,}=*)`),
	token("hooks.slack.com /api/webhooks/", `(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks/\d+)/([\w/-]{24,})`),
	place("webhook/ rpc_ _rpc", `(?:Webhook|RPC\w*[=:] *["']?\w+://\S+)/([\w-]{24,})`, isToken),

	// Places that hold nothing but a password, so that any word is one.
	place("jwt.", `(?i:jwt)\.(?:sign|verify|encode|decode)\((?:\{[^{}]*\}|[^(),]+), *["']([^\s"']+)["']`, isValue),
	place("mysql mariadb sshpass redis-cli ldap smbclient curl", `\b(?:(?:mysql|mariadb)[\w-]*`+otherArgs+`-p|sshpass +-p *|redis-cli`+otherArgs+`-a *|`+
		`ldap[a-z]+`+otherArgs+`-w +|smbclient`+otherArgs+`-U *[^\s%]+%|curl`+otherArgs+`(?:-u|--user)[ =]*[^\s:]*:)`+argument, isValue),
	place("login mongo twine cqlsh -keychain", `\b(?:(?:docker|podman|buildah|skopeo|nerdctl|oras|crane|registry|az|oc|cf) login|twine upload|cqlsh|`+
		`(?:unlock|create)-keychain|mongo(?:sh|dump|restore|export|import)?)`+otherArgs+`-p[ =]+['"]?([^\s'"-][^\s'"]{2,})`, isValue),
	place("sqlcmd ipmitool mosquitto_ zip", `\b(?:sqlcmd|ipmitool|mosquitto_[ps]ub|zip|unzip)`+otherArgs+`-P +`+argument, isValue), //nolint:misspell // the broker's name
	place("htpasswd", `\bhtpasswd +-\w*b\w* +(?:\S+ +){1,2}['"]?([^\s'"|>]{3,})['"]?\s*$`, isValue),
	place("-pass storepass keypass", ` -(?:pass(?:in|out|word)? +['"]?pass:|(?:src|dest)?(?:store|key)pass +)`+argument, isValue),
	place("-stdin sudo chpasswd secret", `\b(?:echo(?: -n)?|printf(?: '?%s'?)?) +['"]?(?:\w+:)?([^\s'"]{3,})['"]? *\| *`+
		`(?:sudo -S|(?:sudo )?chpasswd|[^|;&]*(?:--password-stdin| secrets? (?:create|set|put) ))`, isValue),
	place("-asplaintext ssh-keygen", `(?:(?i:ConvertTo-SecureString +(?:-String +)?)|ssh-keygen`+otherArgs+`-[NP] +)['"]([^'"]{3,})['"]`, isValue),
	place("identified password", `(?:(?i:identified (?:with \w+ )?by|(?:with|encrypted|login) password)|PASSWORD(?: FOR \S+ =)?) '([^']{3,})'`, isValue),
	place("password", `(?:\bmachine \S+ .*|\blogin \S+ +|^ *)password +([^\s'"]{3,})\r?$`, isValue).except(`^ *password +[A-Za-z.*\[\]_,;:]+\r?$`), // .netrc
	place("requirepass masterauth rootpw bindpw", `^(?:requirepass|masterauth|rootpw|bindpw)[ \t]+"?([^\s"]+)`, isValue),

	// Places in any command, call or message that may hold a password, so that the word must look like one.
	place("auth( auth=( login( credential( credentials( connect( connection( pdo(",
		`(?i:(?:auth=?|login|credentials?)\((?:[^(),]+, *){1,3}|(?:connect(?:ion)?|PDO)\((?:[^(),]+, *){2})["']([^\s"']*\d[^\s"']*)["']`, isPasswordLike),
	place("passw passp _pass -pass pwd _pw crypt( wifi.", `(?:`+passwordWord+`\b(?:\W|\b(?:value|type|fill|equals|quot)\b){0,24}?|crypt\(|(?i:wifi)\.\w+\([^(),]+, *)`+
		`(?:["'>\x60]|&quot;)([^\s"'<:][^\s"'<]{7,}?)(?:["'<\x60]|&quot;)`, isSurelyPassword),
	place("passw passp _pass -pass pwd _pw -pw ␣pw community identified key␣content", passwordWord+`(?:\}? +(?:- |is |: )?|:|=\{)`+bareWord, isSurelyPassword),
	place("auth␣ auth: authident login␣ login: user: userpwd credentials␣ credentials: account: -u␣ -a␣ :587", `(?:(?i:auth|login|user|credential|account)\w*|-[ua]|:587)[ :,"']+(?:with )?`+
		userName+`(?:[:,%]| / )`+bareWord, isSurelyPassword),
	place("user␣ /user: auth␣ login␣ password␣ --secret", `^(?:\S*[$#%+] )?[a-z][\w-]+`+otherArgs+`(?:[a-z_-]*(?:user|password)|auth|login|/user:|--secret) ?`+userName+` ['"]?([^\s'"]{8,})['"]?(?:\s*$| [-/])`, isSurelyPassword).
		except(` (?:-\S*|id|for|as|to|by|is|of|user\w*|name|add|create|delete|remove|get|show|info|login|\w+ed) \S+(?:\s*$| [-/])`),
	place("␣-p ␣/p", takesPassword+`[^|;&]*?`+passwordFlag+`([^\s'"]{8,})`, isSurelyPassword),
	place("␣-p ␣/p", passwordFlag+`([^\s'"]{8,})[^|;&]*?`+takesPassword, isSurelyPassword),
	place("-k␣ -t␣", ` -[kt] ['"]?([A-Za-z0-9]{24,})(?:$|[\s'"])`, isToken).except(` ['"]?[0-9a-f]+\b`),
}

// jumbleRules has the bits of the last seven rules. Their hints are common, so they run only where hasJumble holds.
const jumbleRules = nameBit - nameBit>>7

// findSecrets returns the secrets that one line shows by their form or by their name, in order.
// near is the rows around it, if they are known.
func findSecrets(line string, hints uint64, near neighbours) (all []span) {
	// Each search sees stars in place of what the earlier ones found, so a secret is not read as a name or as syntax.
	add := func(found []span) {
		if len(found) > 0 {
			all = union(append(all, found...))
			line = replace(line, all, func(s span) string { return strings.Repeat("*", s.end-s.start) })
		}
	}
	at := strings.IndexByte(line, '=')
	setsVariable := at > 0 && unicode.IsUpper(rune(line[at-1])) && len(line)-at > shortestKey
	hasJumble := (hints != 0 || setsVariable) && hasJumble(line)
	if !hasJumble {
		hints &^= jumbleRules
	}
	for left := hints & (nameBit - 1); left != 0; left &= left - 1 {
		add(rules[bits.TrailingZeros64(left)].find(line))
	}
	if hints&nameBit != 0 {
		add(namedSecrets(line, near))
	}
	if hasJumble && (setsVariable || hints&(nameBit|relatedBit) != 0) {
		add(nearbyTokens(line))
	}
	add(pgpassPassword(line))
	return all
}

// pgpassLine is host:port:database:user:password, perhaps behind grep's prefix, a line number or a diff's mark.
var pgpassLine = compile(`^(?:\S*pgpass\S*?:(?:\d+:)?|\s*\d+\t|[+-])?[\w.*/-]+:(?:\d{4,5}|\*):(?:\*|[A-Za-z_][\w-]*):(?:\*|[A-Za-z_][\w.@-]*):((?:[^\s:\\]|\\.)+)\r?$`)

// pgpassPassword is no rule, since such a line has no word to hint at it.
func pgpassPassword(line string) []span {
	const colons = 4
	if len(line) > 2*reach || strings.Count(line, ":") < colons || strings.Contains(strings.TrimSpace(line), " ") {
		return nil
	}
	password := group(pgpassLine, line, 0)
	isAddress := strings.Trim(line, "0123456789abcdefABCDEF:/\r") == ""
	if isAddress || !isValue(password.in(line)) || strings.HasSuffix(line[:password.end], ":username:password") {
		return nil
	}
	return []span{password}
}

func (r *rule) find(line string) (spans []span) {
	for _, match := range r.pattern().FindAllStringSubmatchIndex(line, -1) {
		s := span{start: match[len(match)-2], end: match[len(match)-1]}
		excepted := r.unless != nil && r.unless.MatchString(line[match[0]:match[1]])
		if !excepted && !strings.Contains(s.in(line), Placeholder) && (r.accept == nil || r.accept(s.in(line))) {
			spans = append(spans, s)
		}
	}
	return spans
}

// group returns the span of the group that matched in text, which starts at an offset in its line. It is zero if none did.
func group(pattern lazy.Regexp, text string, offset int) span {
	m := pattern.FindStringSubmatchIndex(text)
	for i := 2; i < len(m); i += 2 {
		if m[i] >= 0 {
			return span{start: offset + m[i], end: offset + m[i+1]}
		}
	}
	return span{}
}

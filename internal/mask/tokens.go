package mask

import (
	"math/bits"
	"regexp"
	"strings"
	"sync"
)

// A rule finds one family of secrets within a line.
type rule struct {
	hints   string // words of three bytes or more; every match holds one, in some case
	pattern string // its group, if it has one, is the secret
	accept  func(secret string) bool
}

// rules run in order, so a token inside a header or a URL counts once.
var rules = [...]rule{
	{hints: "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", pattern: `gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}`},
	{hints: "glpat- glrt- gldt- glptt-", pattern: `gl(?:pat|rt|dt|ptt)-[\w-]{20,}(?:\.\w\w\.\w+)?`},
	{hints: "xox xapp-", pattern: `(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,}`},
	{hints: "hooks.slack.com", pattern: `hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{24,})`},
	{hints: "pypi-age", pattern: `pypi-AgE[\w-]{30,}`},
	{hints: "dckr_pat_ gocspx-", pattern: `(?:dckr_pat_|GOCSPX-)[\w-]{24,}`},
	{hints: "age-secret-key-", pattern: `AGE-SECRET-KEY-1[A-Z0-9]{50,}`},
	{hints: "eyj", pattern: `\beyJ[\w-]{8,}\.[\w-]{3,}\.[\w-]{8,}`},
	{hints: "sk-", pattern: `\bsk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,})`},
	{hints: "k_live_ k_test_ whsec_", pattern: `\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}`},
	{hints: "aiza ya29.", pattern: `\b(?:AIza[\w-]{35,}|ya29\.(?:\w\.)?[\w-]{20,})`},
	{hints: "npm_ hf_ gsk_ xai- lin_api_", pattern: `\b(?:npm_|hf_|gsk_|xai-|lin_api_)[A-Za-z0-9]{30,}`},
	{hints: "_v1_ shpat_ shpss_", pattern: `\b(?:do[opr]_v1|shpat|shpss)_[a-f0-9]{32,}`},
	{hints: "sg. hvs.", pattern: `\b(?:SG\.[\w-]{20,}\.[\w-]{30,}|hvs\.[\w-]{24,})`},
	{hints: "akia asia", pattern: `\bA[KS]IA[A-Z0-9]{16}\b`},
	{ // AWS's and Azure's secret keys have no form of their own, only a name
		hints: "secret_ secretaccess secretkey session_token sessiontoken accountkey sharedaccesskey",
		pattern: `(?i:secret_?access_?key|aws_?secret_?key|session_?token|accountkey|sharedaccesskey)` +
			`[\\"']*[ \t:=]+[\\"']*([A-Za-z0-9/+]{40,}=*)`,
	},
	{hints: "authorization", pattern: `(?i:authorization[\\"']*[ \t]*[:=][ \t\\"']*(?:bearer|basic|token)) +([\w.~+/-]{8,}=*)`},
	{hints: "bearer", pattern: `\b(?i:bearer) +([\w.~+/-]{20,}=*)`, accept: hasDigit},
	{hints: "://", pattern: `://[^\s/:"\[]*:([^\s/"]+)@`, accept: isPassword},
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// notPassword matches a variable or template, stars, and the port of "http://host:80?to=a@b".
var notPassword = lazy(`^(?:\$[A-Z_][A-Z_0-9]*|\$?\{.*\}|<.*>|%s|\*+|\d+[?#,'].*[=,].*)$`)

func isPassword(s string) bool { return !notPassword().MatchString(s) }

// lazy keeps compiling out of start-up, and out of the many runs that never meet a secret.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// An index finds all the hints in one pass.
type index struct {
	at       [3][256]uint64 // which hints have this byte in this place
	hints    []string
	ruleOf   []int
	patterns [len(rules)]func() *regexp.Regexp
}

var ruleIndex = sync.OnceValue(func() *index {
	var x index
	for r, rule := range rules {
		x.patterns[r] = lazy(rule.pattern)
		for hint := range strings.FieldsSeq(rule.hints) {
			for place := range x.at {
				x.at[place][hint[place]] |= 1 << len(x.hints)
				x.at[place][strings.ToUpper(hint)[place]] |= 1 << len(x.hints)
			}
			x.hints, x.ruleOf = append(x.hints, hint), append(x.ruleOf, r)
		}
	}
	return &x
})

// hinted returns a bit for each rule that might match.
func hinted(text string) (found uint64) {
	x := ruleIndex()
	for i := 0; i+2 < len(text); i++ {
		for maybe := x.at[0][text[i]] & x.at[1][text[i+1]] & x.at[2][text[i+2]]; maybe != 0; maybe &= maybe - 1 {
			h := bits.TrailingZeros64(maybe)
			if hint := x.hints[h]; len(text)-i >= len(hint) && strings.EqualFold(text[i:i+len(hint)], hint) {
				found |= 1 << x.ruleOf[h]
			}
		}
	}
	return found
}

func maskTokens(line string) (string, int) {
	count := 0
	for found := hinted(line); found != 0; found &= found - 1 {
		r := bits.TrailingZeros64(found)
		var masked strings.Builder
		done := 0
		for _, match := range ruleIndex().patterns[r]().FindAllStringSubmatchIndex(line, -1) {
			start, end := match[len(match)-2], match[len(match)-1]
			if secret, accept := line[start:end], rules[r].accept; secret == placeholder || accept != nil && !accept(secret) {
				continue
			}
			masked.WriteString(line[done:start])
			masked.WriteString(placeholder)
			done = end
			count++
		}
		if done > 0 {
			line = masked.String() + line[done:]
		}
	}
	return line, count
}

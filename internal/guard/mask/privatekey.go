package mask

import (
	"strings"
	"unicode"
)

const (
	keyHint = "PRIVATE KEY"
	// base64 has a backslash too, for the line ends of a key in JSON.
	base64 = `ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=\`
	// longRun is more base64 in a row than a word is likely to be.
	longRun = 20
	// marginSlack lets what stands before a key's lines grow a little, as line numbers do.
	marginSlack = 2
)

var (
	keyMarker  = compile(`----[- ](BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?[- ]----`)
	keyHeader  = compile(`\b(?:Proc-Type|DEK-Info|Version|Comment|Charset): `)
	keyRun     = compile(`[A-Za-z0-9+/=]{20}`)
	keyStretch = compile(`^([A-Za-z0-9+/=\\ ]*[A-Za-z0-9+/=]{20})`)
	// plainWord is more likely the next command's output than a key's short last line.
	plainWord = compile(`^(?:[A-Z]?[a-z]*|\d*|OK|PASS|FAIL|DONE)$`)
)

// A keyBlock is the state between a private key's BEGIN and END lines. Those two stay, to say what was hidden.
type keyBlock struct {
	open    bool
	margin  string // what stands before BEGIN: indentation, grep's file name, a log's prefix
	trailer string // and what behind it: the $ of cat -e, a table's border, the rest of a log's record
	last    int    // the length of the last line's key material; 0 before the first
	part    part   // of the next span
}

// findKeys marks the private keys in rows.
func findKeys(rows []row) {
	var k keyBlock
	for i := range rows {
		var markers [][]int
		if strings.Contains(rows[i].text, keyHint) {
			markers = keyMarker().FindAllStringSubmatchIndex(rows[i].text, -1)
		}
		if markers != nil {
			k.markedLine(&rows[i], markers)
			findHeadlessKey(rows[:i+1], markers[0])
		} else if k.open {
			k.innerLine(&rows[i])
		}
	}
}

// mark marks a key's material, unless there is none. A key counts once.
func (k *keyBlock) mark(r *row, s span) {
	if k.last > 0 || keyRun.MatchString(s.in(r.text)) {
		r.secrets, k.part = append(r.secrets, span{s.start, s.end, k.part}), continued
	}
}

// markedLine marks key material beside a marker, since JSON and "echo $KEY" put a whole key on one line.
func (k *keyBlock) markedLine(r *row, markers [][]int) {
	done := 0
	k.last = 0
	for _, m := range markers {
		before, afterBegin := r.text[done:m[0]], done > 0 && k.open
		switch {
		case r.text[m[2]:m[3]] == "BEGIN":
			if afterBegin {
				k.mark(r, group(keyStretch, before, done))
			}
			*k = keyBlock{open: true, margin: before, trailer: r.text[m[1]:]}
		case afterBegin && !strings.ContainsAny(before, `"'${`): // not code that assembles a key
			k.mark(r, span{start: done, end: m[0]})
			*k = keyBlock{}
		default:
			k.mark(r, span{start: done + len(strings.TrimRight(before, base64)), end: m[0]})
			*k = keyBlock{}
		}
		done = m[1]
	}
	if k.open {
		k.mark(r, group(keyStretch, r.text[done:], done))
	}
}

func (k *keyBlock) innerLine(r *row) {
	s := material(r.text, k.margin, k.trailer)
	run := s.in(r.text)
	isLastLine := !plainWord.MatchString(run) && (k.last >= longRun || k.last > 0 && run[0] == '=') // or PGP's checksum
	switch {
	case run == Placeholder:
		k.last = longRun
	case k.last == 0 && len(run) < longRun && (isBlank(r.text[:s.end], k.margin) || keyHeader.MatchString(r.text)):
		// Headers and an empty line come before the key, and tell nothing of it.
	case len(run) >= longRun || isLastLine:
		k.last = len(run)
		k.mark(r, s)
	default:
		*k = keyBlock{}
	}
}

// isBlank reports whether text has no words, or is much like the margin of the marker's line.
func isBlank(text, margin string) bool {
	return !strings.ContainsFunc(text, unicode.IsLetter) ||
		len(text) <= len(margin)+marginSlack && margin != "" && strings.HasPrefix(text, margin[:min(len(margin), 3)])
}

// material returns the base64 (or placeholder) that ends a line, but for the trailer and the punctuation of a string
// in source code. It is empty, and at the line's end, if words stand before it, past the margin.
func material(line, margin, trailer string) span {
	const compared = 4 // bytes of a trailer, whose rest may differ from line to line
	body := line
	if trailer = strings.TrimSpace(trailer); trailer != "" {
		if at := strings.LastIndex(line, trailer[:min(len(trailer), compared)]); at >= len(margin)-marginSlack && at >= 0 {
			body = line[:at]
		}
	}
	// A file's last line may have no end for cat -e to show.
	body = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(body, " \t\r\n"), "$"), "^M")
	if quoted := strings.TrimRight(body, ` +,;)\`); strings.HasSuffix(body, `\`) || strings.HasSuffix(quoted, `"`) || strings.HasSuffix(quoted, "'") {
		body = strings.TrimRight(quoted, `"'`)
	}
	body = strings.TrimSuffix(strings.TrimSuffix(body, `\n`), `\r`)
	before, masked := strings.CutSuffix(body, Placeholder)
	if !masked {
		before = strings.TrimRight(body, base64)
	}
	if !isBlank(before, margin) {
		return span{start: len(line), end: len(line)}
	}
	return span{start: len(before), end: len(body)}
}

// findHeadlessKey marks a key's lines upwards from the last row, if that ends a key whose BEGIN line was cut off.
// m is that row's first marker.
func findHeadlessKey(rows []row, m []int) {
	end := len(rows) - 1
	line := rows[end].text
	part := whole
	if len(rows[end].secrets) > 0 {
		part = continued
	}
	for i := end - 1; i >= 0 && line[m[2]:m[3]] == "END" && len(rows[i].secrets) == 0 && !strings.Contains(rows[i].text, keyHint); i-- {
		s := material(rows[i].text, line[:m[0]], line[m[1]:])
		run := s.in(rows[i].text)
		mayBeShort := i >= end-2 || i == 0 // a key's last line, its checksum, or a line that was cut
		if run == Placeholder || len(run) < longRun && (!mayBeShort || plainWord.MatchString(run)) {
			break
		}
		rows[i].secrets, part = []span{{s.start, s.end, part}}, continued
	}
}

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
	keyMarker  = lazy(`----[- ](BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?[- ]----`)
	keyHeader  = lazy(`\b(?:Proc-Type|DEK-Info|Version|Comment|Charset): `)
	keyRun     = lazy(`[A-Za-z0-9+/=]{20}`)
	keyStretch = lazy(`^[A-Za-z0-9+/=\\ ]*[A-Za-z0-9+/=]{20}`)
	plainWord  = lazy(`^(?:[A-Z]?[a-z]*|\d*|OK|PASS|FAIL|DONE)$`)
)

// A keyBlock is the state between a private key's BEGIN and END lines. Those two stay, to say what was hidden.
type keyBlock struct {
	open    bool
	margin  string // what stands before BEGIN: indentation, grep's file name, a log's prefix
	trailer string // and what behind it: the $ of cat -e, a table's border, the rest of a log's record
	last    int    // the length of the last line's key material; 0 before the first
	counted bool
}

// hideKeys hides the private keys in rows, counting each on its first row, and returns what it hid.
func hideKeys(rows []row) (material []string) {
	var k keyBlock
	for i := range rows {
		r := &rows[i]
		hide := func(text string) string {
			if !k.counted {
				k.counted = true
				r.count++
			}
			material = append(material, strings.Fields(strings.ReplaceAll(text, `\n`, " "))...)
			return Placeholder
		}
		var markers [][]int
		if strings.Contains(r.text, keyHint) {
			markers = keyMarker().FindAllStringSubmatchIndex(r.text, -1)
		}
		switch {
		case markers != nil:
			r.text = k.markedLine(r.text, markers, hide)
			material = append(material, hideHeadlessKey(rows[:i+1])...)
		case k.open:
			r.text = k.innerLine(r.text, hide)
		}
	}
	return material
}

// markedLine also hides key material beside a marker, since JSON and "echo $KEY" put a whole key on one line.
func (k *keyBlock) markedLine(line string, markers [][]int, hide func(string) string) string {
	var out strings.Builder
	done := 0
	for _, m := range markers {
		before, begins := line[done:m[0]], line[m[2]:m[3]] == "BEGIN"
		switch {
		case begins:
			if done > 0 && k.open {
				before = hideStretch(before, hide)
			}
			*k = keyBlock{open: true, margin: before, trailer: line[m[1]:]}
		case done > 0 && k.open && !strings.ContainsAny(before, `"'${`): // not code that assembles a key
			if keyRun().MatchString(before) {
				before = hide(before)
			}
		default:
			if rest := strings.TrimRight(before, base64); keyRun().MatchString(before[len(rest):]) {
				before = rest + hide(before[len(rest):])
			}
		}
		if !begins {
			*k = keyBlock{}
		}
		out.WriteString(before)
		out.WriteString(line[m[0]:m[1]])
		done = m[1]
	}
	if k.open {
		return out.String() + hideStretch(line[done:], hide)
	}
	return out.String() + line[done:]
}

// hideStretch hides the key material that text starts with.
func hideStretch(text string, hide func(string) string) string {
	if stretch := keyStretch().FindString(text); stretch != "" {
		return hide(stretch) + text[len(stretch):]
	}
	return text
}

func (k *keyBlock) innerLine(line string, hide func(string) string) string {
	before, run, after := cutMaterial(line, k.margin, k.trailer)
	switch {
	case run == Placeholder:
		k.last = longRun
	case k.last == 0 && len(run) < longRun && (isBlank(before+run, k.margin) || keyHeader().MatchString(line)):
		// Headers and an empty line come before the key, and tell nothing of it.
	case len(run) >= longRun, isShortMaterial(run) && (k.last >= longRun || k.last > 0 && run[0] == '='): // PGP's checksum
		k.last = len(run)
		return before + hide(run) + after
	default:
		*k = keyBlock{}
	}
	return line
}

// isBlank reports whether text has no words, or is much like the margin of the marker's line.
func isBlank(text, margin string) bool {
	return !strings.ContainsFunc(text, unicode.IsLetter) ||
		len(text) <= len(margin)+marginSlack && margin != "" && strings.HasPrefix(text, margin[:min(len(margin), 3)])
}

// isShortMaterial reports whether run could be a key's last line, and is not more likely the next command's output.
func isShortMaterial(run string) bool { return !plainWord().MatchString(run) }

// cutMaterial splits a line around the base64 (or placeholder) that ends it, but for the
// trailer and the punctuation of a string in source code. run is empty if words stand before it, past the margin.
func cutMaterial(line, margin, trailer string) (before, run, after string) {
	const telling = 4 // bytes of a trailer, whose rest may differ from line to line
	body := line
	if trailer = strings.TrimSpace(trailer); trailer != "" {
		if at := strings.LastIndex(line, trailer[:min(len(trailer), telling)]); at >= len(margin)-marginSlack && at >= 0 {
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
		return line, "", ""
	}
	return before, body[len(before):], line[len(body):]
}

// hideHeadlessKey works upwards from the last row, if that ends a key whose BEGIN line was cut off.
func hideHeadlessKey(rows []row) (material []string) {
	end := len(rows) - 1
	line := rows[end].text
	m := keyMarker().FindStringSubmatchIndex(line)
	if m == nil || line[m[2]:m[3]] != "END" {
		return nil
	}
	top, counted := end, strings.HasSuffix(line[:m[0]], Placeholder)
	for i := end - 1; i >= 0 && !strings.Contains(rows[i].text, keyHint); i-- {
		before, run, after := cutMaterial(rows[i].text, line[:m[0]], line[m[1]:])
		if run == Placeholder {
			counted = true
			continue
		}
		// Only a key's last line, its checksum, and a line that was cut are short.
		if len(run) < longRun && (!isShortMaterial(run) || i < end-2 && i > 0) {
			break
		}
		rows[i].text, material, top = before+Placeholder+after, append(material, run), i
	}
	if top < end && !counted {
		rows[top].count++
	}
	return material
}

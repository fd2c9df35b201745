package mask

import (
	"strings"
)

// A valueBelow follows the settings whose value is on a later line than their name.
type valueBelow struct {
	expected expectation
	name     string
	indent   int // of the name's line
	counted  bool
}

type expectation int

const (
	nothing    expectation = iota
	valueField             // "value: ..." after "name: DB_PASSWORD", as Kubernetes and ECS have it
	block                  // the indented lines after YAML's "password: |"
)

var (
	nameField  = lazy(`(?:^|[\s"{])(?i:name|key)"?: *["']?([\w.-]+)["']?,?\s*$`)
	valueLine  = lazy(`(?:^|[\s"])(?i:value)"?: *["']?(.*?)["']?,?\s*$`)
	blockStart = lazy(`([\w.-]+): +[|>][+-]?\s*$`)
)

// mayNameValueBelow is a quick test, for the many lines that do not.
func mayNameValueBelow(line string) bool {
	colon := strings.LastIndexByte(line, ':')
	if colon < 0 || len(line) > reach {
		return false
	}
	before, after := strings.TrimSuffix(line[:colon], `"`), strings.TrimSpace(line[colon+1:])
	return strings.HasSuffix(before, "ame") || strings.HasSuffix(before, "ey") || len(after) > 0 && (after[0] == '|' || after[0] == '>')
}

// advance takes the next line. It returns the secret in it, if there is one.
func (v *valueBelow) advance(line string) []span {
	text := strings.TrimSpace(line)
	indent := len(line) - len(strings.TrimLeft(line, " "))
	if v.expected == block && (indent > v.indent || text == "") {
		return v.blockLine(line, text)
	}
	previous := *v
	*v = valueBelow{indent: indent}
	if previous.expected == valueField {
		if at := valueLine().FindStringSubmatchIndex(line); at != nil && previous.isSecret(line[at[2]:at[3]]) {
			return []span{{start: at[2], end: at[3]}}
		}
	}
	if len(line) > reach || !mayNameValueBelow(line) || hinted(line)&nameBit == 0 {
		return nil
	}
	if m := nameField().FindStringSubmatch(line); m != nil {
		v.expected, v.name = valueField, m[1]
	} else if m := blockStart().FindStringSubmatch(line); m != nil && strengthOf(m[1]) != harmless {
		v.expected, v.name = block, m[1]
	}
	return nil
}

func (v *valueBelow) blockLine(line, text string) []span {
	// A block with spaces in it is a description, or has a private key's markers.
	if strings.Contains(text, " ") || !v.isSecret(text) {
		return nil
	}
	start := strings.Index(line, text)
	s := span{start: start, end: start + len(text)}
	if v.counted {
		s.part = continued
	}
	v.counted = true
	return []span{s}
}

func (v *valueBelow) isSecret(value string) bool {
	s := strengthOf(v.name)
	return s == strong && isValue(value) || s == weak && isRandom(value)
}

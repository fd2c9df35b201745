package tasks

import "strings"

const (
	// unknown stands for text that only make could work out. No file has a NUL.
	unknown = "\x00"
	// maxMakeValue and maxMakeSteps bound expansion, which can double with each variable.
	maxMakeValue = 16 << 10
	maxMakeSteps = 1_000_000
	maxMakeDepth = 10
)

// makeVariables expands the plain references in the names of targets and includes. It calls no function.
type makeVariables struct {
	values map[string]string
	steps  int
}

// indexOutsideReferences finds the first of some characters that is not escaped, and not within $(...) or ${...}.
func indexOutsideReferences(text, characters string) int {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '$':
			i += referenceLength(text[i:]) - 1
		case strings.IndexByte(characters, text[i]) >= 0:
			return i
		}
	}
	return -1
}

// referenceLength measures the reference that text starts with.
func referenceLength(text string) int {
	if len(text) < 2 || text[1] != '(' && text[1] != '{' {
		return min(len(text), 2)
	}
	closing, depth := byte(')'), 0
	if text[1] == '{' {
		closing = '}'
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case text[1]:
			depth++
		case closing:
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(text)
}

// makeAssignment splits a line that sets a variable. The operator is what stands before its =.
func makeAssignment(code string) (name, operator, value string, ok bool) {
	at := indexOutsideReferences(code, "=")
	if at < 0 {
		return "", "", "", false
	}
	name = strings.TrimRight(code[:at], ":+?!")
	operator, name = code[len(name):at], strings.TrimSpace(name)
	return name, operator, strings.TrimSpace(code[at+1:]), indexOutsideReferences(name, ": \t") < 0
}

func (v *makeVariables) assign(name, operator, value string, conditional bool) {
	old, known := v.values[name]
	switch {
	case operator == "?" && known || !known && len(v.values) >= maxTasks:
		return
	case operator == "+" && conditional:
		value = old + " " + unknown
	case operator == "+":
		value = old + " " + value
	case operator == "!" || conditional:
		value = unknown
	}
	if len(value) > maxMakeValue || v.steps > maxMakeSteps {
		value = unknown
	}
	v.steps += len(value) / 100
	v.values[name] = value
}

func (v *makeVariables) expand(text string, depth int) string {
	var b strings.Builder
	for {
		at := strings.IndexByte(text, '$')
		if at < 0 {
			return b.String() + text
		}
		end := at + referenceLength(text[at:])
		name := strings.Trim(text[at+1:end], "(){}")
		value, known := v.values[name]
		if function, argument := firstWord(name); argument != "" && (function == "wildcard" || function == "sort") { // as includes use them
			value, known = argument, true
		}
		v.steps += 1 + len(value)/10
		if known && depth < maxMakeDepth && v.steps < maxMakeSteps {
			value = v.expand(value, depth+1)
		} else {
			value = unknown
		}
		b.WriteString(text[:at] + value)
		text = text[end:]
	}
}

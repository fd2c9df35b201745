package session

import (
	"strconv"
	"strings"
	"unicode"
)

// fields is a line of logfmt. Empty values are left out.
type fields []string

func (f *fields) add(key, value string) {
	if strings.ContainsFunc(value, func(r rune) bool { return r == ' ' || r == '"' || r == '=' || !unicode.IsPrint(r) }) {
		value = strconv.Quote(value)
	}
	if value != "" {
		*f = append(*f, key+"="+value)
	}
}

func (f *fields) count(key string, n int) {
	if n != 0 {
		f.add(key, strconv.Itoa(n))
	}
}

func (f *fields) flag(key string, set bool) {
	if set {
		f.add(key, "true")
	}
}

func (f *fields) String() string { return strings.Join(*f, " ") }

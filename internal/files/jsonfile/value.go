package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxEntries is the most members or elements of one value that are listed or edited.
const (
	maxEntries     = 100_000
	tooManyEntries = "more than 100000 entries here, the most that termbridge reads"
)

// A Value is a part of a File as it was at the time, or the absence of one.
type Value struct {
	source     *source
	start, end int // both 0 if it is absent
}

// A Member is one name of an object, with its value.
type Member struct {
	Name string
	Value
}

// Root returns the whole object.
func (f *File) Root() Value {
	return Value{f.source, f.source.skipSpace(0), len(bytes.TrimRight(f.source.plain, " \t\r\n"))}
}

// Get returns the value at a path of member names.
func (f *File) Get(path ...string) Value { return f.Root().Get(path...) }

// Decode is json.Unmarshal for the whole file.
func (f *File) Decode(into any) error { return f.Root().Decode(into) }

func (v Value) plain() []byte { return v.source.plain[v.start:v.end] }

func (v Value) startsWith(c byte) bool { return v.end > 0 && v.source.plain[v.start] == c }

// Exists reports whether there is a value, other than null.
func (v Value) Exists() bool { return v.end > 0 && !v.startsWith('n') }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.startsWith('{') }

// IsArray reports whether the value is an array.
func (v Value) IsArray() bool { return v.startsWith('[') }

// IsEmptyList reports whether the value is [].
func (v Value) IsEmptyList() bool {
	return v.IsArray() && v.source.skipSpace(v.start+1) == v.end-1
}

// IsFalse reports whether the value is false.
func (v Value) IsFalse() bool { return v.startsWith('f') }

// Get returns the value at a path of member names. Where a name repeats the last one counts,
// as in JavaScript.
func (v Value) Get(path ...string) Value {
	if len(path) == 0 {
		return v
	}
	if v.IsObject() {
		for _, m := range slices.Backward(v.source.members(v.start)) {
			if string(v.source.stringAt(int(m.name))) == path[0] {
				return Value{v.source, int(m.start), int(m.end)}.Get(path[1:]...)
			}
		}
	}
	return Value{source: v.source}
}

// Members returns an object's members in the file's order, or nil for anything else. A name
// that repeats has its first place and its last value, as in JavaScript.
func (v Value) Members() []Member {
	if !v.IsObject() {
		return nil
	}
	var members []Member
	places := map[string]int{}
	for _, found := range v.source.members(v.start) {
		m := Member{string(v.source.stringAt(int(found.name))), Value{v.source, int(found.start), int(found.end)}}
		if place, seen := places[m.Name]; seen {
			members[place] = m
			continue
		}
		places[m.Name] = len(members)
		members = append(members, m)
	}
	return members
}

// Repeated returns the first member of an object whose name came before, for a file in which
// dropping the earlier value would do harm.
func (v Value) Repeated() (Member, bool) {
	if !v.IsObject() {
		return Member{}, false
	}
	seen := map[string]bool{}
	for _, found := range v.source.members(v.start) {
		name := string(v.source.stringAt(int(found.name)))
		if seen[name] {
			return Member{name, Value{v.source, int(found.start), int(found.end)}}, true
		}
		seen[name] = true
	}
	return Member{}, false
}

// Elements returns an array's elements, or nil for anything else.
func (v Value) Elements() (elements []Value) {
	if !v.IsArray() {
		return nil
	}
	for start, more := v.source.next(v.start); more; {
		end := v.source.skipValue(start)
		elements = append(elements, Value{v.source, start, end})
		start, more = v.source.next(end)
	}
	return elements
}

// CheckSize refuses a value that holds more than maxEntries others, at any depth. A reader asks
// before it lists a value, since listing takes many times the memory of the text.
func (v Value) CheckSize() error {
	commas := 0
	for i := v.start; i < v.end; i++ {
		switch v.source.plain[i] {
		case '"':
			i = v.source.skipString(i) - 1
		case ',':
			commas++
		}
	}
	if commas >= maxEntries {
		return v.Errorf(tooManyEntries)
	}
	return nil
}

// Text returns a string's text, and whether the value is a string.
func (v Value) Text() (string, bool) {
	if !v.startsWith('"') {
		return "", false
	}
	return string(v.source.stringAt(v.start)), true
}

// Decode is json.Unmarshal for this value. An absent value leaves into as it is.
func (v Value) Decode(into any) error {
	if v.end == 0 {
		return nil
	}
	if err := v.CheckSize(); err != nil {
		return err
	}
	err := json.Unmarshal(v.plain(), into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return v.source.errorAt(v.start+max(int(mismatch.Offset)-1, 0),
			fmt.Sprintf("%s is the wrong type of value for %q", mismatch.Value, mismatch.Field))
	}
	if err != nil {
		return v.Errorf("%v", err)
	}
	return nil
}

// Errorf returns an error that names the file and the value's line and column.
func (v Value) Errorf(format string, args ...any) error {
	return v.source.errorAt(v.start, fmt.Sprintf(format, args...))
}

// IsComment spots the keys that people use for notes in JSON.
func IsComment(name string) bool { return strings.HasPrefix(name, "//") }

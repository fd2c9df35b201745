package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A Value is a part of a File, or the absence of one. It holds until the File is changed.
type Value struct {
	source *source
	node   *hujson.Value // one with no Value if it is absent
}

// A Member is one name of an object, with its value.
type Member struct {
	Name string
	Value
}

// Root returns the whole object.
func (f *File) Root() Value { return Value{f.source, &f.source.root} }

// Get returns the value at a path of member names.
func (f *File) Get(path ...string) Value { return f.Root().Get(path...) }

// Decode is json.Unmarshal for the whole file.
func (f *File) Decode(into any) error { return f.Root().Decode(into) }

func (v Value) is(kind hujson.Kind) bool { return v.node.Value != nil && v.node.Value.Kind() == kind }

// Exists reports whether there is a value, other than null.
func (v Value) Exists() bool { return v.node.Value != nil && !v.is('n') }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.is('{') }

// IsArray reports whether the value is an array.
func (v Value) IsArray() bool { return v.is('[') }

// IsEmptyList reports whether the value is [].
func (v Value) IsEmptyList() bool { return v.IsArray() && len(v.Elements()) == 0 }

// IsFalse reports whether the value is false.
func (v Value) IsFalse() bool { return v.is('f') }

// object returns the value's node, or an empty one if it is no object.
func (v Value) object() *hujson.Object {
	if object, ok := v.node.Value.(*hujson.Object); ok {
		return object
	}
	return &hujson.Object{}
}

// textOf returns a string's text. Few have an escape, and the library decodes every one.
func textOf(node hujson.Value) string {
	literal, _ := node.Value.(hujson.Literal)
	if bytes.ContainsRune(literal, '\\') {
		return literal.String()
	}
	return string(literal[1 : len(literal)-1])
}

// lastIndex finds a member, or returns -1. Where a name repeats the last one counts, as in JavaScript.
func lastIndex(object *hujson.Object, name string) int {
	for i, m := range slices.Backward(object.Members) {
		if textOf(m.Name) == name {
			return i
		}
	}
	return -1
}

// Get returns the value at a path of member names.
func (v Value) Get(path ...string) Value {
	for _, name := range path {
		i := lastIndex(v.object(), name)
		if i < 0 {
			return Value{v.source, &hujson.Value{}}
		}
		v.node = &v.object().Members[i].Value
	}
	return v
}

// Members returns an object's members in the file's order, or nil for anything else. A name
// that repeats has its first place and its last value, as in JavaScript.
func (v Value) Members() (members []Member) {
	places := map[string]int{}
	for i, found := range v.object().Members {
		m := Member{textOf(found.Name), Value{v.source, &v.object().Members[i].Value}}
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
	seen := map[string]bool{}
	for i, found := range v.object().Members {
		name := textOf(found.Name)
		if seen[name] {
			return Member{name, Value{v.source, &v.object().Members[i].Value}}, true
		}
		seen[name] = true
	}
	return Member{}, false
}

// Elements returns an array's elements, or nil for anything else.
func (v Value) Elements() (elements []Value) {
	if array, ok := v.node.Value.(*hujson.Array); ok {
		for i := range array.Elements {
			elements = append(elements, Value{v.source, &array.Elements[i]})
		}
	}
	return elements
}

// Text returns a string's text, and whether the value is a string.
func (v Value) Text() (string, bool) {
	if !v.is('"') {
		return "", false
	}
	return textOf(*v.node), true
}

// Decode is json.Unmarshal for this value. An absent value leaves into as it is.
func (v Value) Decode(into any) error {
	if v.node.Value == nil {
		return nil
	}
	plain := hujson.Value{Value: v.node.Value}.Clone()
	plain.Standardize() // which keeps the offsets
	err := json.Unmarshal(plain.Pack(), into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return v.source.errorAt(v.node.StartOffset+max(int(mismatch.Offset)-1, 0),
			fmt.Sprintf("%s is the wrong type of value for %q", mismatch.Value, mismatch.Field))
	}
	if err != nil {
		return v.Errorf("%v", err)
	}
	return nil
}

// Errorf returns an error that names the file and the value's line and column.
func (v Value) Errorf(format string, args ...any) error {
	return v.source.errorAt(v.node.StartOffset, fmt.Sprintf(format, args...))
}

// IsComment spots the keys that people use for notes in JSON.
func IsComment(name string) bool { return strings.HasPrefix(name, "//") }

package jsonfile

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tailscale/hujson"
)

// A Value is a part of a File, or the absence of one.
type Value struct {
	file *File
	node *hujson.Value
}

// A Member is one name of an object, with its value.
type Member struct {
	Name string
	Value
}

// Root returns the whole object.
func (f *File) Root() Value { return Value{f, &f.root} }

// Get returns the value at a path of member names.
func (f *File) Get(path ...string) Value { return f.Root().Get(path...) }

// Decode is json.Unmarshal for the whole file.
func (f *File) Decode(into any) error { return f.Root().Decode(into) }

// Exists reports whether there is a value, other than null.
func (v Value) Exists() bool { return v.node != nil && v.node.Value.Kind() != 'n' }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.object() != nil }

func (v Value) object() *hujson.Object {
	if v.node == nil {
		return nil
	}
	object, _ := v.node.Value.(*hujson.Object)
	return object
}

// Get returns the value at a path of member names. Where a name repeats the last one counts,
// as in JavaScript.
func (v Value) Get(path ...string) Value {
	for _, name := range path {
		object := v.object()
		i := lastIndex(object, name)
		if i < 0 {
			return Value{file: v.file}
		}
		v.node = &object.Members[i].Value
	}
	return v
}

func lastIndex(object *hujson.Object, name string) int {
	if object != nil {
		for i := len(object.Members) - 1; i >= 0; i-- {
			if nameOf(object.Members[i]) == name {
				return i
			}
		}
	}
	return -1
}

func nameOf(m hujson.ObjectMember) string {
	name, _ := m.Name.Value.(hujson.Literal) // the parser allows nothing else
	return name.String()
}

// Members returns an object's members in the file's order, or nil for anything else. A name
// that repeats has its first place and its last value, as in JavaScript.
func (v Value) Members() []Member {
	object := v.object()
	if object == nil {
		return nil
	}
	var members []Member
	places := map[string]int{}
	for i := range object.Members {
		m := Member{nameOf(object.Members[i]), Value{v.file, &object.Members[i].Value}}
		if place, seen := places[m.Name]; seen {
			members[place] = m
			continue
		}
		places[m.Name] = len(members)
		members = append(members, m)
	}
	return members
}

// Elements returns an array's elements, or nil for anything else.
func (v Value) Elements() []Value {
	if v.node == nil {
		return nil
	}
	var elements []Value
	if array, ok := v.node.Value.(*hujson.Array); ok {
		for i := range array.Elements {
			elements = append(elements, Value{v.file, &array.Elements[i]})
		}
	}
	return elements
}

// Text returns a string's text, and whether the value is a string.
func (v Value) Text() (string, bool) {
	if v.node != nil {
		if literal, ok := v.node.Value.(hujson.Literal); ok && literal.Kind() == '"' {
			return literal.String(), true
		}
	}
	return "", false
}

// Decode is json.Unmarshal for this value. An absent value leaves into as it is.
func (v Value) Decode(into any) error {
	if v.node == nil {
		return nil
	}
	plain := hujson.Value{Value: v.node.Value}.Clone()
	plain.Standardize() // keeps offsets
	err := json.Unmarshal(plain.Pack(), into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return v.file.errorAt(v.node.StartOffset+max(int(mismatch.Offset)-1, 0),
			fmt.Sprintf("%s is the wrong type of value for %q", mismatch.Value, mismatch.Field))
	}
	if err != nil {
		return v.Errorf("%v", err)
	}
	return nil
}

// Errorf returns an error that names the file and the value's line and column.
func (v Value) Errorf(format string, args ...any) error {
	offset := 0
	if v.node != nil {
		offset = v.node.StartOffset
	}
	return v.file.errorAt(offset, fmt.Sprintf(format, args...))
}

package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Set gives the member at a path of names a value, as json.Marshal writes it. Objects on the
// way are made as needed. A new member goes last, laid out like its neighbours.
func (f *File) Set(path []string, value any) error {
	if len(path) == 0 {
		return errors.New("no member to set")
	}
	for depth := 1; depth < len(path); depth++ {
		if at := f.Get(path[:depth]...); at.Exists() && !at.IsObject() {
			return at.Errorf("want an object for %q", strings.Join(path[:depth], "."))
		}
	}
	if text, err := json.Marshal(value); err != nil || f.Get(path...).equals(text) {
		return err
	}
	at, style := &f.source.root, f.layout(f.Root().object())
	for _, name := range path {
		object, isObject := at.Value.(*hujson.Object)
		if !isObject {
			object = &hujson.Object{}
			at.Value = object
		}
		if lastIndex(object, name) < 0 {
			style.add(object, name)
		}
		member := &object.Members[lastIndex(object, name)]
		style.enter(member)
		at = &member.Value
	}
	text, err := style.marshal(value)
	if err != nil {
		return err
	}
	at.Value = hujson.Literal(text)
	return f.reparse()
}

// equals reports whether the value means the same as some JSON.
func (v Value) equals(text []byte) bool {
	var mine, other any
	return v.node.Value != nil && v.Decode(&mine) == nil && json.Unmarshal(text, &other) == nil && reflect.DeepEqual(mine, other)
}

// Remove deletes the member at a path of names, and reports whether there was one.
// Comments around it stay.
func (f *File) Remove(path ...string) (removed bool) {
	if len(path) == 0 || f.Get(path...).node.Value == nil {
		return false
	}
	object, name := f.Get(path[:len(path)-1]...).object(), path[len(path)-1]
	for i := lastIndex(object, name); i >= 0; i = lastIndex(object, name) {
		removeMember(object, i)
	}
	f.refused = errors.Join(f.refused, f.reparse())
	return true
}

// reparse takes the changed tree for the file's text, once it has proved that it can be read back.
func (f *File) reparse() error {
	changed, err := parseSource(f.source.path, bytes.TrimSuffix(f.source.root.Pack(), []byte("\n")))
	if err != nil {
		return fmt.Errorf("the change would spoil the file, so it was not made: %w", err)
	}
	f.source, f.changed = changed, true
	return nil
}

func removeMember(object *hujson.Object, i int) {
	gone, last := object.Members[i], i == len(object.Members)-1
	object.Members = slices.Delete(object.Members, i, i+1)
	next := &object.AfterExtra
	if !last {
		next = &object.Members[i].Name.BeforeExtra
	}
	comments := slices.Concat(gone.Name.BeforeExtra, gone.Name.AfterExtra, gone.Value.BeforeExtra, gone.Value.AfterExtra)
	comments = bytes.TrimRight(comments, " \t\r\n")
	startsLine := bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n"))
	switch {
	case startsLine:
		*next = slices.Concat(comments, *next)
	case len(comments) > 0 || !last || !next.IsStandard():
		// What follows moves up into the member's place, and must not land in a line comment.
		*next = slices.Concat(gone.Name.BeforeExtra, gone.Name.AfterExtra, bytes.TrimLeft(gone.Value.BeforeExtra, " "),
			gone.Value.AfterExtra, bytes.TrimLeft(*next, " \t"))
	}
	switch {
	case len(object.Members) == 0 && object.AfterExtra.IsStandard():
		object.AfterExtra = nil
	case last && i > 0:
		// A value's AfterExtra, even an empty one, is how hujson records a trailing comma.
		previous := &object.Members[i-1].Value
		if gone.Value.AfterExtra == nil {
			object.AfterExtra, previous.AfterExtra = slices.Concat(previous.AfterExtra, object.AfterExtra), nil
		} else if previous.AfterExtra == nil {
			previous.AfterExtra = hujson.Extra{}
		}
	}
}

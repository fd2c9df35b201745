package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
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
	at, style := f.Root(), f.layout()
	for depth, name := range path {
		object := at.object()
		if object == nil {
			return at.Errorf("want an object for %q", strings.Join(path[:depth], "."))
		}
		if lastIndex(object, name) < 0 {
			style.add(object, name)
			f.changed = true
		}
		member := &object.Members[lastIndex(object, name)]
		style.enter(member)
		at.node = &member.Value
		if depth < len(path)-1 && !at.Exists() {
			at.node.Value = &hujson.Object{}
		}
	}
	text, err := style.marshal(value)
	if err != nil {
		return err
	}
	parsed, err := hujson.Parse(text)
	if err != nil {
		return err
	}
	var before, after any
	if at.Decode(&before) != nil || json.Unmarshal(text, &after) != nil || !reflect.DeepEqual(before, after) {
		at.node.Value, f.changed = parsed.Value, true
	}
	return nil
}

// Remove deletes the member at a path of names, and reports whether there was one.
// Comments around it stay.
func (f *File) Remove(path ...string) (removed bool) {
	if len(path) == 0 {
		return false
	}
	object := f.Get(path[:len(path)-1]...).object()
	for {
		i := lastIndex(object, path[len(path)-1])
		if i < 0 {
			return removed
		}
		removeMember(object, i)
		removed, f.changed = true, true
	}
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

// A layout is how the file is spaced at one depth.
type layout struct {
	newline string // empty where all is on one line
	step    string // one level of indentation
	indent  string // of the line on which the current value starts
}

func (f *File) layout() layout {
	l := layout{newline: f.newline(), step: "  "}
	if members := f.Root().object().Members; len(members) > 0 {
		if indent, ok := indentOf(members[0].Name.BeforeExtra); ok {
			l.step = indent
		}
	}
	return l
}

// indentOf returns the indentation of the last line of some white space, if it has a line end.
func indentOf(extra []byte) (string, bool) {
	i := bytes.LastIndexByte(extra, '\n')
	line := extra[i+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))]), i >= 0
}

func (l *layout) enter(member *hujson.ObjectMember) {
	indent, ownLine := indentOf(member.Name.BeforeExtra)
	if l.indent = indent; !ownLine {
		l.newline = ""
	}
}

// add appends a member whose value is null.
func (l *layout) add(object *hujson.Object, name string) {
	member := hujson.ObjectMember{
		Name:  hujson.Value{Value: hujson.String(name)},
		Value: hujson.Value{Value: hujson.Literal("null"), BeforeExtra: hujson.Extra(" ")},
	}
	lead, closing := l.newline+l.indent+l.step, l.newline+l.indent
	if l.newline == "" {
		lead, closing = "", ""
	}
	comments := bytes.TrimRight(object.AfterExtra, " \t\r\n")
	space := object.AfterExtra[len(comments):]
	if n := len(object.Members); n > 0 {
		previous := object.Members[n-1]
		lead, closing = " ", string(space)
		if indent, ok := indentOf(previous.Name.BeforeExtra); ok && l.newline != "" {
			lead = l.newline + indent
		}
		if previous.Value.AfterExtra != nil {
			member.Value.AfterExtra = hujson.Extra{} // the file has trailing commas
		}
	}
	if len(comments) > 0 && !strings.Contains(lead, "\n") {
		lead = string(space) // it may be what ends a line comment
	}
	// Comments before the closing brace stay with the member that they followed.
	member.Name.BeforeExtra = slices.Concat(comments, []byte(lead))
	object.Members, object.AfterExtra = append(object.Members, member), hujson.Extra(closing)
}

func (l *layout) marshal(value any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false) // commands are full of &&
	if l.newline != "" {
		encoder.SetIndent(l.indent, l.step)
	}
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return bytes.ReplaceAll(bytes.TrimSpace(b.Bytes()), []byte("\n"), []byte(l.newline)), nil
}

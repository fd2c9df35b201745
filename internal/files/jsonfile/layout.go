package jsonfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A layout is how the file is spaced at one depth.
type layout struct {
	newline string // empty where all is on one line
	step    string // one level of indentation
	indent  string // of the line on which the current value starts
}

func (f *File) layout(root *hujson.Object) layout {
	l := layout{newline: newlineOf(f.source.text), step: "  "}
	if len(root.Members) > 0 {
		if indent, ok := indentOf(root.Members[0].Name.BeforeExtra); ok {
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

// enter moves the layout one level in, to the value of a member.
func (l *layout) enter(member *hujson.ObjectMember) {
	indent, ownLine := indentOf(member.Name.BeforeExtra)
	l.indent = indent
	if !ownLine {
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

package datafile

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Value is a part of a file, or the absence of one.
type Value struct {
	path string
	node *yaml.Node
}

// A Member is one key of a table, with its value.
type Member struct {
	Name string
	Value
}

func (v Value) child(node *yaml.Node) Value {
	if node.Alias != nil {
		node = node.Alias
	}
	return Value{v.path, node}
}

func (v Value) is(kind yaml.Kind) bool { return v.Exists() && v.node.Kind == kind }

// Exists reports whether there is a value, other than null.
func (v Value) Exists() bool { return v.node != nil && v.node.Tag != "!!null" }

// IsTable reports whether the value has keys.
func (v Value) IsTable() bool { return v.is(yaml.MappingNode) }

// IsList reports whether the value is a list.
func (v Value) IsList() bool { return v.is(yaml.SequenceNode) }

// IsTrue reports whether the value is true, in any spelling that YAML has had.
func (v Value) IsTrue() bool {
	text := strings.ToLower(v.Text())
	return text == "true" || text == "yes" || text == "on"
}

// WantTable returns an error if the value exists and is not a table.
func (v Value) WantTable(what string) error {
	if v.Exists() && !v.IsTable() {
		return v.Errorf("%s should hold names with their values", what)
	}
	return nil
}

// Get returns the value at a path of keys.
func (v Value) Get(path ...string) Value {
	if len(path) == 0 {
		return v
	}
	found := Value{path: v.path}
	v.each(func(m Member) {
		if m.Name == path[0] {
			found = m.Value
		}
	})
	return found.Get(path[1:]...)
}

// each visits a table's members, first those that YAML's << merges in, so that the last of a name counts.
func (v Value) each(visit func(Member)) {
	if !v.IsTable() {
		return
	}
	pairs := v.node.Content
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i].Tag == "!!merge" {
			tables := v.child(pairs[i+1]).OneOrMany()
			for j := len(tables) - 1; j >= 0; j-- {
				tables[j].each(visit)
			}
		}
	}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i].Tag != "!!merge" {
			visit(Member{v.child(pairs[i]).node.Value, v.child(pairs[i+1])})
		}
	}
}

// Members returns a table's members in the file's order, or nil for anything else.
func (v Value) Members() (members []Member) {
	places := map[string]int{}
	v.each(func(m Member) {
		if place, seen := places[m.Name]; seen {
			members[place] = m
			return
		}
		places[m.Name] = len(members)
		members = append(members, m)
	})
	return members
}

// OneOrMany returns a list's elements, or any other value as a list of one.
func (v Value) OneOrMany() (values []Value) {
	if !v.Exists() {
		return nil
	}
	if !v.IsList() {
		return []Value{v}
	}
	for _, node := range v.node.Content {
		values = append(values, v.child(node))
	}
	return values
}

// Text returns a string, a number or a boolean as it was written, and "" for anything else.
func (v Value) Text() string {
	if v.is(yaml.ScalarNode) {
		return v.node.Value
	}
	return ""
}

// Texts returns the texts of OneOrMany, without the empty ones.
func (v Value) Texts() (texts []string) {
	for _, element := range v.OneOrMany() {
		if text := element.Text(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// Count returns how often a word occurs in the keys and texts within the value.
func (v Value) Count(word string) int {
	if !v.Exists() {
		return 0
	}
	n := strings.Count(v.node.Value, word)
	for _, node := range v.node.Content {
		n += v.child(node).Count(word)
	}
	return n
}

// Errorf returns an error that names the file and the value's line.
func (v Value) Errorf(format string, args ...any) error {
	line := 1
	if v.node != nil {
		line = v.node.Line
	}
	return fmt.Errorf("%s: line %d: %s", v.path, line, fmt.Sprintf(format, args...))
}

package datafile

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"
	"go.yaml.in/yaml/v3"

	"termbridge/internal/files/textfile"
)

// A tomlTree is a TOML document on its way to being a tree.
type tomlTree struct {
	text         []byte
	children     map[tomlKey]*yaml.Node
	defined      map[*yaml.Node]bool
	repeated     bool
	offset, line int // of the latest key
}

type tomlKey struct {
	table *yaml.Node
	name  string
}

// parseTOML uses the library's parser alone. Its decoder keeps neither order nor lines, and takes
// 40 seconds to check 100,000 keys of one table for repeats.
func parseTOML(path string, text []byte) (*yaml.Node, error) {
	tree := tomlTree{text: text, children: map[tomlKey]*yaml.Node{}, defined: map[*yaml.Node]bool{}, line: 1}
	root := &yaml.Node{Kind: yaml.MappingNode, Line: 1}
	table := root
	var parser unstable.Parser
	parser.Reset(text)
	for !tree.repeated && parser.NextExpression() {
		switch expression := parser.Expression(); expression.Kind {
		case unstable.Table:
			table = tree.define(tree.reach(root, expression))
		case unstable.ArrayTable:
			list := tree.reach(root, expression)
			if list.Kind != yaml.SequenceNode {
				tree.define(list)
			}
			table = &yaml.Node{Kind: yaml.MappingNode, Line: tree.line}
			list.Kind, list.Content = yaml.SequenceNode, append(list.Content, table)
		case unstable.KeyValue:
			tree.fill(tree.reach(table, expression), expression.Value())
		}
	}
	if tree.repeated {
		return nil, textfile.ErrorAt(path, text, tree.offset, "this key or table is already defined; keep one")
	}
	if fault, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		at := len(text)
		if fault.Highlight != nil { // it is a part of text, so its capacity tells where
			at = max(cap(text)-cap(fault.Highlight), 0)
		}
		return nil, textfile.SyntaxErrorAt(path, text, at, fmt.Sprintf("%.300s", fault.Message))
	}
	return root, parser.Error()
}

// define notes that a node has had its header or its value, which it may have once.
func (t *tomlTree) define(node *yaml.Node) *yaml.Node {
	t.repeated = t.repeated || t.defined[node]
	t.defined[node] = true
	return node
}

// reach returns the node at an expression's dotted key, and makes the tables on the way.
func (t *tomlTree) reach(at *yaml.Node, expression *unstable.Node) *yaml.Node {
	for parts := expression.Key(); parts.Next(); {
		if offset := int(parts.Node().Raw.Offset); offset > t.offset {
			t.line += bytes.Count(t.text[t.offset:offset], []byte("\n"))
			t.offset = offset
		}
		if at.Kind == yaml.SequenceNode && len(at.Content) > 0 { // a key goes on from the latest table of a list
			at = at.Content[len(at.Content)-1]
		}
		t.repeated = t.repeated || at.Kind != yaml.MappingNode
		key := tomlKey{at, string(parts.Node().Data)}
		if t.children[key] == nil {
			t.children[key] = &yaml.Node{Kind: yaml.MappingNode, Line: t.line}
			at.Content = append(at.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key.name}, t.children[key])
		}
		at = t.children[key]
	}
	return at
}

func (t *tomlTree) fill(node *yaml.Node, value *unstable.Node) {
	t.repeated = t.repeated || len(node.Content) > 0
	t.define(node)
	switch value.Kind {
	case unstable.InlineTable:
		for members := value.Children(); members.Next(); {
			t.fill(t.reach(node, members.Node()), members.Node().Value())
		}
	case unstable.Array:
		node.Kind = yaml.SequenceNode
		for elements := value.Children(); elements.Next(); {
			element := &yaml.Node{Kind: yaml.MappingNode, Line: t.line}
			t.fill(element, elements.Node())
			node.Content = append(node.Content, element)
		}
	default:
		node.Kind, node.Value = yaml.ScalarNode, string(value.Data)
	}
}

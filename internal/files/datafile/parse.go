// Package datafile reads YAML and TOML into one kind of tree, which keeps the file's order and lines.
package datafile

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"termbridge/internal/files/textfile"
)

const (
	// maxEntries bounds the parsers, which take some 400 bytes for each.
	maxEntries = 100_000
	// maxExpansion bounds a YAML tree with its aliases written out, in the units of weight.
	maxExpansion = 1_000_000
	// bytesPerWeight is the length of text that weighs as much as a node.
	bytesPerWeight = 20
)

// A Parser reads a file with those that it includes, which share its limits.
type Parser struct{ entries, expansion int }

// Read parses one file. If there is none, the error is fs.ErrNotExist.
func Read(path string) (Value, error) {
	text, err := textfile.ReadLF(path)
	if err != nil {
		return Value{}, err
	}
	return new(Parser).Parse(path, text)
}

// Parse takes a text as TOML if the path ends in .toml, and otherwise as YAML. It must hold a table, or nothing.
func (p *Parser) Parse(path string, text []byte) (Value, error) {
	if filepath.Ext(path) == ".toml" {
		return p.ParseTOML(path, text)
	}
	return p.parse(path, text, p.parseYAML, ",", ":", "[", "{", "- ", "-\t", "-\n", "?")
}

// ParseTOML takes a text as TOML, whatever the path.
func (p *Parser) ParseTOML(path string, text []byte) (Value, error) {
	return p.parse(path, text, parseTOML, ",", "=", "[", ".")
}

// parse refuses a text that is too large before it builds the tree. Every entry needs one of
// the punctuation marks, so their count is an upper bound on the entries.
func (p *Parser) parse(path string, text []byte, parse func(string, []byte) (*yaml.Node, error), marks ...string) (Value, error) {
	if err := textfile.RequireUTF8(path, text); err != nil {
		return Value{}, err
	}
	for _, mark := range marks {
		p.entries += bytes.Count(text, []byte(mark))
	}
	if p.entries > maxEntries {
		return Value{}, fmt.Errorf("%s has more than %d entries, the most that termbridge reads", path, maxEntries)
	}
	node, err := parse(path, text)
	if err != nil {
		return Value{}, err
	}
	root := Value{path, node}
	return root, root.WantTable("the file")
}

func (p *Parser) parseYAML(path string, text []byte) (*yaml.Node, error) {
	if at := misplacedNoBreakSpace(text); at >= 0 {
		return nil, textfile.SyntaxErrorAt(path, text, at, "")
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, yamlError(path, text, err)
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	if !p.weigh(document.Content[0], 0) {
		return nil, fmt.Errorf("%s is nested or repeated by its aliases past what termbridge reads; simplify it", path)
	}
	return document.Content[0], nil
}

// misplacedNoBreakSpace finds one in a line's indentation, or after its dash or key, or returns -1.
// YAML would take it for a part of a name, and the file would read as another.
func misplacedNoBreakSpace(text []byte) int {
	offset := 0
	for line := range bytes.Lines(text) {
		before, _, found := bytes.Cut(line, []byte("\u00a0"))
		lead := bytes.TrimLeft(before, " -")
		afterKey := bytes.HasSuffix(lead, []byte(":")) && !bytes.ContainsAny(lead, " #")
		if found && (len(lead) == 0 || afterKey) {
			return offset + len(before)
		}
		offset += len(line)
	}
	return -1
}

// weigh adds up a tree as a reader would walk it, and reports whether it is within the limit.
func (p *Parser) weigh(node *yaml.Node, depth int) bool {
	const maxDepth = 100 // which also ends an alias that holds itself
	p.expansion += 1 + len(node.Value)/bytesPerWeight
	if p.expansion > maxExpansion || depth > maxDepth {
		return false
	}
	if node.Alias != nil {
		return p.weigh(node.Alias, depth+1)
	}
	for _, child := range node.Content {
		if !p.weigh(child, depth+1) {
			return false
		}
	}
	return true
}

// yamlError gives a line to the errors that the library reports without one.
func yamlError(path string, text []byte, err error) error {
	message := fmt.Sprintf("%.300s", strings.TrimPrefix(err.Error(), "yaml: "))
	if strings.HasPrefix(message, "line ") {
		return fmt.Errorf("%s: %s; check the quotes there, and indent with spaces", path, message)
	}
	at := 0 // it leaves out the number of the first line
	if anchor := regexp.MustCompile(`unknown anchor '(.*)'`).FindStringSubmatch(message); anchor != nil {
		at = bytes.Index(text, []byte("*"+anchor[1]))
	} else if strings.HasPrefix(message, "control characters") {
		at = bytes.IndexFunc(text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' || r >= 0x7f && r < 0xa0 })
	}
	return textfile.SyntaxErrorAt(path, text, max(at, 0), message)
}

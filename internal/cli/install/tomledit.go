package install

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A tomlText is a valid TOML document, edited by splicing so that the rest stays as it was.
// No Go library writes TOML back with its comments. The keys it adds must be bare keys.
type tomlText struct {
	text []byte
}

// A tomlItem is a table's header or a key with its value.
type tomlItem struct {
	path       []string // from the root
	table      []string // of the header or inline table that it is in
	kind       unstable.Kind
	inline     bool // between braces
	start, end int
	value      int // where the value starts
}

func (it tomlItem) isHeader() bool {
	return it.kind == unstable.Table || it.kind == unstable.ArrayTable
}

func (d *tomlText) items() []tomlItem {
	var (
		p     unstable.Parser
		items []tomlItem
		table []string
	)
	for p.Reset(d.text); p.NextExpression(); {
		node := p.Expression()
		if node.Kind == unstable.KeyValue {
			items = d.appendPair(items, node, table, false)
			continue
		}
		it := tomlItem{kind: node.Kind}
		it.path, it.end = keyOf(node)
		it.start = it.end
		table, it.table = it.path, it.path
		items = append(items, it)
	}
	return items
}

func (d *tomlText) appendPair(items []tomlItem, node *unstable.Node, table []string, inline bool) []tomlItem {
	key, keyEnd := keyOf(node)
	it := tomlItem{
		path: slices.Concat(table, key), table: table, kind: node.Value().Kind, inline: inline,
		start: int(node.Raw.Offset), end: int(node.Raw.Offset + node.Raw.Length),
		value: len(d.text) - len(bytes.TrimLeft(d.text[keyEnd:], " \t=")),
	}
	items = append(items, it)
	if it.kind == unstable.InlineTable {
		for members := node.Value().Children(); members.Next(); {
			items = d.appendPair(items, members.Node(), it.path, true)
		}
	}
	return items
}

func keyOf(node *unstable.Node) (key []string, end int) {
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		key, end = append(key, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
	}
	return key, end
}

// set gives a key of table its value, in whichever way the table is already written:
// under a header, between braces or as dotted keys. A new table gets a header at the end.
func (d *tomlText) set(table, key []string, value any) error {
	encoded, err := toml.Marshal(struct{ V any }{value})
	if err != nil {
		return fmt.Errorf("encoding %s: %w", strings.Join(key, "."), err)
	}
	literal := strings.TrimSpace(strings.TrimPrefix(string(encoded), "V = "))
	path := slices.Concat(table, key)
	pair := func(within []string) string { return strings.Join(path[len(within):], ".") + " = " + literal }

	_, adding := value.(moreItems)
	var braces, neighbour *tomlItem
	for _, it := range d.items() {
		switch {
		case slices.Equal(it.path, path) && adding && it.kind == unstable.Array:
			// At the start, since the end may be behind a comment or lack a comma.
			d.splice(it.value, it.value+1, strings.TrimSuffix(literal, "]")+", ")
			return nil
		case slices.Equal(it.path, path) && !it.isHeader():
			d.splice(it.value, it.end, literal)
			return nil
		case it.kind == unstable.InlineTable && hasPrefix(path, it.path):
			braces = &it
		case !it.inline && hasPrefix(it.path, table) && hasPrefix(path, it.table) &&
			(neighbour == nil || len(it.table) >= len(neighbour.table)):
			neighbour = &it
		}
	}
	switch {
	case braces != nil && len(bytes.TrimSpace(d.text[braces.value+1:braces.end-1])) == 0:
		d.splice(braces.value, braces.end, "{ "+pair(braces.path)+" }")
	case braces != nil:
		d.splice(braces.value+1, braces.value+1, " "+pair(braces.path)+",")
	case neighbour != nil:
		d.insertLines(d.nextLine(neighbour.end), pair(neighbour.table))
	case len(d.text) == 0:
		d.insertLines(0, "["+strings.Join(table, ".")+"]", pair(table))
	default:
		d.insertLines(len(d.text), "", "["+strings.Join(table, ".")+"]", pair(table))
	}
	return nil
}

// remove takes out a table and all that is under it. Comments on lines of their own stay.
func (d *tomlText) remove(table []string) {
	for {
		items := d.items()
		i := slices.IndexFunc(items, func(it tomlItem) bool { return hasPrefix(it.path, table) })
		if i < 0 {
			return
		}
		if items[i].inline {
			d.removeMember(items[i])
			continue
		}
		// From the last line up, since a header's keys would move to the table above once it is gone.
		for _, it := range slices.Backward(items) {
			if !it.inline && hasPrefix(it.path, table) {
				d.removeLines(it)
			}
		}
	}
}

func (d *tomlText) removeLines(it tomlItem) {
	start := d.lineStart(it.start)
	if it.isHeader() && start > 0 {
		if above := d.lineStart(start - 1); len(bytes.TrimSpace(d.text[above:start])) == 0 {
			start = above
		}
	}
	d.splice(start, d.nextLine(it.end), "")
}

// removeMember takes a key out of an inline table, with one comma.
func (d *tomlText) removeMember(it tomlItem) {
	const space = " \t\r\n"
	before, after := bytes.TrimRight(d.text[:it.start], space), bytes.TrimLeft(d.text[it.end:], space)
	switch {
	case bytes.HasPrefix(after, []byte(",")):
		d.splice(len(bytes.TrimRight(d.text[:it.start], " \t")), len(d.text)-len(after)+1, "")
	case bytes.HasSuffix(before, []byte(",")):
		d.splice(len(before)-1, it.end, "")
	default:
		d.splice(it.start, it.end, "")
	}
}

func (d *tomlText) insertLines(at int, lines ...string) {
	eol := "\n"
	if bytes.Contains(d.text, []byte("\r\n")) {
		eol = "\r\n"
	}
	text := strings.Join(lines, eol) + eol
	if d.lineStart(at) != at {
		text = eol + text
	}
	d.splice(at, at, text)
}

func (d *tomlText) lineStart(at int) int { return bytes.LastIndexByte(d.text[:at], '\n') + 1 }

func (d *tomlText) nextLine(at int) int {
	_, rest, _ := bytes.Cut(d.text[at:], []byte("\n"))
	return len(d.text) - len(rest)
}

func (d *tomlText) splice(start, end int, text string) {
	d.text = slices.Concat(d.text[:start], []byte(text), d.text[end:])
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

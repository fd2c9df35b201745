package datafile

import (
	"strings"
	"testing"
)

// outline writes a value on one line.
func outline(v Value) string {
	var parts []string
	switch {
	case v.IsTable():
		for _, m := range v.Members() {
			parts = append(parts, m.Name+":"+outline(v.Get(m.Name)))
		}
		return "{" + strings.Join(parts, " ") + "}"
	case v.IsList():
		for _, element := range v.OneOrMany() {
			parts = append(parts, outline(element))
		}
		return "[" + strings.Join(parts, " ") + "]"
	}
	return v.Text()
}

func TestBothFormatsGiveOneTree(t *testing.T) {
	const want = "{z:{b:1 a:x y} list:[{n:1 sub:{k:true}} {n:2 sub:{k:[é []]}}]}"
	for path, text := range map[string]string{
		"merged.yml":  "z: {<<: [{b: 1}, {b: 2, a: lost}], a: x y}\nlist:\n- {n: &one 1, sub: {k: true}}\n- n: 2\n  sub: {k: [é, []]}",
		"tables.toml": "z.b = 1\nz.'a' = \"x y\"\n[[list]]\nn = 1\n[list.sub]\nk = true\n[[list]]\nn = 2\nsub.k = [\"\\u00e9\", []]",
		"inline.toml": "z = {b = 1, a = '''x y'''}\nlist = [{n = 1, sub.k = true},\n{n = 2, sub = {k = ['é', []]}}]",
	} {
		root, err := new(Parser).Parse(path, []byte(text))
		if got := outline(root); err != nil || got != want {
			t.Errorf("%s: got %s, %v", path, got, err)
		}
	}
}

func TestFaultsAreNamedWithTheirLine(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"a.toml", "[a]\n[b]\n[a]", "line 3, column 2: this key or table is already defined"},
		{"a.toml", "a = 1\na.b = 2", "line 2"},
		{"a.toml", "a.b = 1\na = 2", "line 2"},
		{"a.toml", "[a]\n[[a]]", "line 2"},
		{"a.toml", "\na = {b = 1, b = 2}", "line 2"},
		{"a.toml", "a = 1\nb = 'open", "line 2"},
		{"a.toml", "a = 1\nb = [", "line 2"},
		{"a.toml", "\na = 'caf\xe9'", "line 2, column 9: the text is not UTF-8"},
		{"a.yml", "```yaml\na: 1", "line 1, column 1: a Markdown code fence"},
		{"a.yml", "a: 1\nb: \x1b", "line 2, column 4"},
		{"a.yml", "a: b\u00a0c\nd:\u00a0e", "line 2, column 3: a no-break space"},
		{"a.yml", "\n- a", "line 2: the file should hold names"},
	} {
		if _, err := new(Parser).Parse(c.path, []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.path+": "+c.want) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}

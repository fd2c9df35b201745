package jsonfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func set(value any, path ...string) func(*File) error {
	return func(f *File) error { return f.Set(path, value) }
}

func remove(path ...string) func(*File) error {
	return func(f *File) error {
		if !f.Remove(path...) {
			return errors.New("nothing was removed")
		}
		return nil
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "{\n\"b\": \"é\",\n\"a\": \"// [{\"\n}"
	for name, text := range map[string]string{
		"clean":    clean,
		"BOM":      "\ufeff" + clean,
		"UTF-16LE": utf16(unicode.LittleEndian, clean),
		"UTF-16BE": utf16(unicode.BigEndian, clean),
		"CRLF":     strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":       "// top\r" + strings.ReplaceAll(clean, "\n", " // note\r"),
		"mixed":    "// top\r" + clean + "\r\n",
		"escaped":  `{"\u0062": "\u00e9", "a": "\/\/ [{"}`,
		"comments": "// top\n{/* \" */ \"b\": \"é\", // x\n\"a\": \"// [{\",} // end",
		"repeated": `{"b": "old", "a": "// [{", "b": "é"}`,
	} {
		f, err := Read(write(t, text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var got string
		for _, m := range f.Root().Members() {
			value, _ := m.Text()
			got += m.Name + "=" + value + ";"
		}
		var decoded struct{ A, B string }
		if err := f.Decode(&decoded); err != nil || got != "b=é;a=// [{;" || decoded.B != "é" {
			t.Errorf("%s: members %q, decoded %+v, %v", name, got, decoded, err)
		}
	}
}

func TestBadFilesAreNamedAndKept(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"a\": 1\n  \"b\": 2\n}": "line 3, column 3",
		"{\"a\": \"caf\xe9\"}":         "line 1, column 11: the text is not UTF-8",
		"{\x00\"\x00":                  "save the file as UTF-8",
		`{"é é": x}`:                   "line 1, column 9",
		"{\n  “a”: 1}":                 "line 2, column 3: a curly quote",
		"{\n\u00a0\"a\": 1}":           "line 2, column 1: a no-break space",
		"```json\n{}\n```":             "line 1, column 1: a Markdown code fence",
		`{"a": "C:\Users"}`:            `column 7: a string with a lone backslash`,
		"// top\r{\r\"a\" 1}":          "line 3, column 5",
		"// top\u2028{}":               "line 1, column 7: a no-break space or other invisible",
		"/* top\n{}":                   "line 1, column 1: a comment that never ends",
		"{\"a\": [\n":                  "line 2, column 1: the file ends too soon",
		`{,}`:                          "line 1, column 2",
		`{"b": [1,,]}`:                 "line 1, column 10",
		`{} {}`:                        "line 1, column 4",
		`{"b": [` + strings.Repeat("1,", 20_001) + "]}":             "20000 in one list",
		`{"b": [` + strings.Repeat("[1,2,3,4,5,6],", 15_000) + "]}": "more than 80000 entries",
		`{"a": hunter2}`:                      "column 7: a word that is no JSON value",
		"\n[]":                                "line 2, column 1: want an object",
		`{"a": 1}`:                            `line 1, column 7: want an object for "a"`,
		`{"a":` + strings.Repeat("[", 900000): "column 105: nested more than 100",
		strings.Repeat(" ", 11<<20):           "larger than 10 MB",
	} {
		path := write(t, text)
		err := Edit(path, set("x", "a", "b"))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
		if content(t, path) != text {
			t.Errorf("%.30q was overwritten", text)
		}
	}
	if _, err := Parse("", []byte(`{"a":`+strings.Repeat("[", 99)+strings.Repeat("]", 99)+"}")); err != nil {
		t.Errorf("100 levels: %v", err)
	}
}

func TestDecodeNamesThePlace(t *testing.T) {
	f, _ := Parse("p", []byte("{\n// note\n\"a\": 5}"))
	var into struct{ A string }
	if err := f.Decode(&into); err == nil || !strings.Contains(err.Error(), "p: line 3, column 6") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyRegularFilesAreRead(t *testing.T) {
	dir := t.TempDir()
	if _, err := Read(filepath.Join(dir, "none")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	paths := []string{dir}
	if fifo := filepath.Join(dir, "fifo"); runtime.GOOS != "windows" && exec.Command("mkfifo", fifo).Run() == nil {
		paths = append(paths, fifo)
	}
	for _, path := range paths {
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), "not a regular file") {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestEditsKeepTheLayout(t *testing.T) {
	type entry struct {
		Command string `json:"command"`
	}
	for _, c := range []struct {
		before string
		change func(*File) error
		after  string
	}{
		{"", set("x && y", "a", "b"), "{\n  \"a\": {\n    \"b\": \"x && y\"\n  }\n}\n"},
		{"// note", set(1, "a"), "// note\n{\n  \"a\": 1\n}\n"},
		{"{\n\t\"a\": 1 // one\n}", set(entry{"c"}, "b"), "{\n\t\"a\": 1, // one\n\t\"b\": {\n\t\t\"command\": \"c\"\n\t}\n}"},
		{"\ufeff{\r\n    \"a\": {},\r\n}\r\n", set(1, "b", "c"), "\ufeff{\r\n    \"a\": {},\r\n    \"b\": {\r\n        \"c\": 1\r\n    },\r\n}\r\n"},
		{`{"a": {"b": 1}}`, set(2, "a", "c"), `{"a": {"b": 1, "c": 2}}`},
		{"// top\r{\r  \"a\": 1\r}\r", set(2, "b"), "// top\r{\r  \"a\": 1,\r  \"b\": 2\r}\r"},
		{`{"a": [1, /* x */ {"b": 2},], "c": {}}`, set(3, "c", "d"), `{"a": [1, /* x */ {"b": 2},], "c": {"d": 3}}`},
		{`{"a": null}`, set(2, "a", "c"), `{"a": {"c": 2}}`},
		{`{"a": /* x */ 1 /* y */, "b": 2} // z`, set(3, "a"), `{"a": /* x */ 3 /* y */, "b": 2} // z`},
		{`{"a": 1, "a": 2}`, set(3, "a"), `{"a": 1, "a": 3}`},
		{utf16(unicode.BigEndian, `{"a": 1}`), set("é", "a"), utf16(unicode.BigEndian, `{"a": "é"}`)},
		{utf16(unicode.LittleEndian, `{"a": 1}`), set("é", "a"), utf16(unicode.LittleEndian, `{"a": "é"}`)},
		{"{\n  \"a\": 1, // one\n  \"b\": 2\n}\n", remove("b"), "{\n  \"a\": 1 // one\n}\n"},
		{"{\n  // top\n  \"a\": 1,\n  \"b\": 2,\n}", remove("a"), "{\n  // top\n  \"b\": 2,\n}"},
		{"{\n  \"a\": 1,\n  \"b\": 2,\n}", remove("b"), "{\n  \"a\": 1,\n}"},
		{"{\n  \"a\": {\n    \"b\": 2\n  }\n}", remove("a", "b"), "{\n  \"a\": {}\n}"},
		{`{"a": 1, "b": 2, "a": 3}`, remove("a"), `{"b": 2}`},
	} {
		path := write(t, c.before)
		if err := Edit(path, c.change); err != nil {
			t.Errorf("%q: %v", c.before, err)
		} else if got := content(t, path); got != c.after {
			t.Errorf("%q became\n%q, want\n%q", c.before, got, c.after)
		}
	}
}

func TestEditsLoseNoCommentOrValue(t *testing.T) {
	type object = map[string]int
	example := rapid.Custom(func(t *rapid.T) error {
		comments := 0
		gap := func() string {
			form := rapid.SampledFrom([]string{"", " ", "\n  ", " /* <%d> */", " // <%d>\n", "\n// <%d>\n  "}).Draw(t, "gap")
			if strings.Contains(form, "%") {
				comments++
				return fmt.Sprintf(form, comments)
			}
			return form
		}
		names := rapid.SampledFrom([]string{"a", "b", "c"})
		want, members := object{}, []string{}
		for i, name := range rapid.SliceOfN(names, 0, 4).Draw(t, "names") {
			want[name], members = i, append(members, fmt.Sprintf("%s%q%s:%s%d%s", gap(), name, gap(), gap(), i, gap()))
		}
		if len(members) == 0 || rapid.Bool().Draw(t, "comma") {
			members = append(members, gap())
		}
		before := "{" + strings.Join(members, ",") + "}"
		f, err := Parse("", []byte(before))
		if err != nil {
			return err
		}
		for _, name := range rapid.SliceOfN(names, 1, 4).Draw(t, "edits") {
			if rapid.Bool().Draw(t, "set") {
				want[name], err = 9, errors.Join(err, f.Set([]string{name}, 9))
			} else if delete(want, name); f.Remove(name) && f.Get(name).Exists() {
				return fmt.Errorf("%s is still in %q", name, f.Bytes())
			}
		}
		got := object{}
		after, parseErr := Parse("", f.Bytes())
		if err != nil || parseErr != nil || after.Decode(&got) != nil || !reflect.DeepEqual(got, want) ||
			strings.Count(string(f.Bytes()), "<") != comments {
			return fmt.Errorf("%q became %q, want %v", before, f.Bytes(), want)
		}
		return nil
	})
	for seed := range 3000 {
		if err := example.Example(seed); err != nil {
			t.Fatal(err)
		}
	}
}

func TestNoChangeWritesNothing(t *testing.T) {
	path := write(t, `{"a": {"b": 1, /* c */ "c": [2]}}`)
	before, _ := os.Stat(path)
	if err := Edit(path, set(map[string]any{"c": []int{2}, "b": 1}, "a")); err != nil {
		t.Fatal(err)
	}
	if after, _ := os.Stat(path); !os.SameFile(before, after) {
		t.Error("the file was replaced")
	}
	missing := filepath.Join(filepath.Dir(path), "new", "b.json")
	if err := Edit(missing, func(*File) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Dir(missing)); err == nil {
		t.Error("a folder was made")
	}
}

func TestEditKeepsModeAndLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege, and there are no modes")
	}
	path, link := write(t, "{}"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.Chmod(path, 0o640), os.Symlink(path, link), Edit(link, set(1, "a"))); err != nil {
		t.Fatal(err)
	}
	target, _ := os.Readlink(link)
	if info, _ := os.Stat(path); target != path || info.Mode() != 0o640 || !strings.Contains(content(t, path), `"a": 1`) {
		t.Errorf("link to %q, mode %v, content %q", target, info.Mode(), content(t, path))
	}
}

func TestConcurrentEditsLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "a.json")
	var wg sync.WaitGroup
	for i := range 30 {
		wg.Go(func() {
			if err := Edit(path, set(i, fmt.Sprint(i))); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	f, err := Read(path)
	if err != nil || len(f.Root().Members()) != 30 {
		t.Fatalf("%v: %s", err, content(t, path))
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("litter: %v", entries)
	}
}

// The library on its own is the reference for what is valid, and for what it means.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a": [1, {"b": "\""},], /* c */ "d": null,} // e` + "\n", `{"a":{},"a":[[]],"":-1e3}`, `{"a":1,,}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.HasPrefix(text, "{") || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") || len(text) > maxDepth {
			t.Skip()
		}
		file, err := Parse("p", []byte(text))
		standard, referenceErr := hujson.Standardize([]byte(text + "\n"))
		if (err == nil) != (referenceErr == nil) {
			t.Fatalf("got %v, want %v", err, referenceErr)
		}
		var want map[string]any
		if err != nil || json.Unmarshal(standard, &want) != nil {
			return
		}
		got := map[string]any{}
		for _, m := range file.Root().Members() {
			var value any
			err = errors.Join(err, file.Get(m.Name).Decode(&value))
			got[m.Name] = value
			if list, _ := value.([]any); len(list) != len(m.Elements()) {
				t.Errorf("%q has %d elements", m.Name, len(m.Elements()))
			}
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	})
}

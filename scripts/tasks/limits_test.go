package tasks

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"termbridge/scripts/internal/python"
)

// filled makes a file of about size bytes. In the part that repeats, N stands for a count.
func filled(size int, before, part, after string) string {
	var b strings.Builder
	b.WriteString(before)
	if !strings.Contains(part, "N") {
		b.WriteString(strings.Repeat(part, size/len(part)))
	}
	for n := 0; b.Len() < size; n++ {
		b.WriteString(strings.ReplaceAll(part, "N", fmt.Sprint(n)))
	}
	return b.String() + after
}

// hugeFiles are the shapes that cost a reader the most. Each is read, with its task a, or else refused.
var hugeFiles = []struct {
	name                string
	size                int
	before, part, after string
	refusal             string
}{
	{Manifest, 9_800_000, `{"scripts": {"a": "x"}, "data": [`, "0,", "0]}", "more than 80000 entries"},
	{Manifest, 9_800_000, `{"scripts": {"a": "x"}, "data": {`, `"N": {"a": "` + strings.Repeat("x,", 250) + `", "b": 1, "c": 2},`, "}}", ""},
	{Manifest, 9_800_000, `{"scripts": {"a": "x"}, "data": [`, "{},", "0]}", "more than 80000 entries"},
	{Manifest, 9_800_000, `{"scripts": {"a": "x"},`, `"":0,`, "}", "more than 80000 entries"},
	{Manifest, 9_800_000, `{"scripts": {"a": "x"}`, "/**/", "}", ""},
	{Manifest, 9_800_000, `{"scripts": {"a": "x", "?a": "`, "w ", `"}}`, ""},
	{Manifest, 9_800_000, `{"scripts": {`, `"N":"",`, "}}", "more than 80000 entries"},
	{Manifest, 9_800_000, `{"workspaces": [`, `"",`, "]}", "more than 80000 entries"},
	{Manifest, 300_000, `{"scripts": {"a": "x",`, `"N":"wireit",`, "}}", ""},
	{"deno.json", 9_800_000, `{"tasks": {"a": {"dependencies": [`, "0,", "]}}}", "more than 80000 entries"},
	{"composer.json", 9_800_000, `{"scripts": {"a": "x"}, "extra": [`, "0,", "]}", "more than 80000 entries"},
	{PnpmWorkspace, 9_800_000, "packages: [", "a,", "]", "more than 100000 entries"},
	{"Taskfile.yml", 9_800_000, "version: 3\ntasks: {a: x}\n", "# A long comment\n", "", ""},
	{"Taskfile.yml", 900_000, "version: 3\ntasks:\n a: x\n", " tN: x\n", "", ""},
	{"Taskfile.yml", 9_800_000, "version: 3\ntasks: {a: x}\nb: ", "x ", "", ""},
	{"Taskfile.yml", 100_000, "version: 3\nb: &b [" + strings.Repeat("0,", 10_000) + "]\ntasks:\n", " tN: *b\n", "", "aliases"},
	{"mise.toml", 9_800_000, "tasks.a = [", "0,", "]", "more than 100000 entries"},
	{"mise.toml", 1_100_000, "[tasks]\na = 'x'\n", "tN = 'x'\n", "", ""},
	{python.Manifest, 9_800_000, "[tool.poe.tasks]\na = 'x'\n[tool.pdm]\n", "#\n", "", ""},
	{"Makefile", 9_800_000, "", "tN:\n", "", "more than 100000 tasks"},
	{"Makefile", 9_800_000, "a:\n", "vN=x\n", "", ""},
	{"Makefile", 9_800_000, "a: ", "b ", "", ""},
	{"Makefile", 9_800_000, "", "a ", ":", ""},
	{"Makefile", 9_800_000, "a:\n", "\tx\n", "", ""},
	{"Makefile", 9_800_000, "a:\n", "A += x\n", "$(A):", ""},
	{"Makefile", 9_800_000, "a:\nA = $A$A$A$A$A$A$A$A$A\n", "$A:\n", "", ""},
	{"Makefile", 9_800_000, "a:\n", "$(", "", ""},
	{"Makefile", 9_800_000, "a:\n", "ifdef A\n", "", "no endif"},
	{"Makefile", 9_800_000, "a:\ninclude ", "x ", "", "more than 1000 files"},
	{"justfile", 9_800_000, "", "tN:\n", "", "more than 100000 tasks"},
	{"justfile", 9_800_000, "a:\n", " x\n", "", ""},
	{"justfile", 9_800_000, "a := ", "(", "", "more than 10000 words"},
	{"justfile", 9_800_000, "", "[linux]\n[unix]\n[windows]\n", "a:", ""},
}

func readHuge(dir, refusal string) error {
	project, err := OpenProject(dir, "")
	if err == nil {
		_, err = project.Script("a", "")
	}
	switch {
	case refusal == "":
		return err
	case err == nil || !strings.Contains(err.Error(), refusal):
		return errors.Join(errors.New("want the refusal "+refusal), err)
	}
	return nil
}

func hugeProject(t testing.TB, name, text string) string {
	dir := t.TempDir()
	put(t, dir, ".git", "")
	if name == PnpmWorkspace {
		put(t, dir, Manifest, "{}")
	}
	put(t, dir, name, text)
	return dir
}

// All that is allocated counts here, which is more than is ever held. The benchmark has every shape.
func TestALongListInPackageJSONCostsLittle(t *testing.T) {
	c := hugeFiles[0]
	dir := hugeProject(t, c.name, filled(c.size, c.before, c.part, c.after))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must(t, readHuge(dir, c.refusal))
	runtime.ReadMemStats(&after)
	if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > 50 {
		t.Errorf("it took %d MiB", used)
	}
}

func TestFilesWithTooManyEntriesAreRefused(t *testing.T) {
	for _, c := range hugeFiles {
		if c.refusal == "" {
			continue
		}
		if err := readHuge(hugeProject(t, c.name, filled(min(c.size, 1_200_000), c.before, c.part, c.after)), c.refusal); err != nil {
			t.Errorf("%s of %q: %v", c.name, c.part, err)
		}
	}
}

func BenchmarkHugeFiles(b *testing.B) {
	for i, c := range hugeFiles {
		b.Run(fmt.Sprint(i, "-", c.name), func(b *testing.B) {
			dir := hugeProject(b, c.name, filled(c.size, c.before, c.part, c.after))
			b.ReportAllocs()
			for b.Loop() {
				must(b, readHuge(dir, c.refusal))
			}
		})
	}
}

package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"termbridge/internal/core/session"
	"termbridge/internal/text/excerpt"
	"termbridge/internal/text/transcript"
	"termbridge/scripts/tasks"
)

// monorepoList lists a workspace of packages pN, whose scripts are pN-sM, and one package that has none.
func monorepoList(t *testing.T, packages, scriptsEach int, search string) string {
	t.Helper()
	dir := t.TempDir()
	files := map[string]string{
		".git": "", "Makefile": "image: ## Builds the image\n\tdocker build .", "packages/bare/package.json": `{"name": "bare"}`,
		"package.json": `{"workspaces": ["packages/*"], "scripts": {"deploy": "deploy ghp_` + strings.Repeat("a1B2", 9) + `"}}`,
	}
	for p := range packages {
		var members []string
		for s := range scriptsEach {
			members = append(members, fmt.Sprintf(`"p%d-s%d": "tsc --build --pretty tsconfig.build.json"`, p, s))
		}
		files[fmt.Sprintf("packages/p%d/package.json", p)] = fmt.Sprintf(`{"name": "@acme/p%d", "scripts": {%s}}`, p, strings.Join(members, ","))
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	project, err := tasks.OpenProject(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	fit := func(text string, room int) excerpt.Excerpt {
		return excerpt.Cutter{Room: room}.Ends(transcript.Of(text), 0)
	}
	pattern, _ := session.Pattern("search", search)
	text, err := scriptList{project, fit}.text(t.Context(), pattern)
	if err != nil || excerpt.Length(text) > session.ResultLimit {
		t.Fatalf("%d characters, %v", excerpt.Length(text), err)
	}
	return strings.ReplaceAll(filepath.ToSlash(text), filepath.ToSlash(dir), "DIR")
}

func TestEveryPackageIsNamedWithItsOwnScripts(t *testing.T) {
	heading, script := regexp.MustCompile(`^package @acme/(p\d+) `), regexp.MustCompile(`(p\d+)-s\d+`)
	for _, c := range []struct {
		packages, scripts int
		want              string
	}{
		{3, 2, "package @acme/p2 (DIR/packages/p2)\n  p2-s0: tsc"},
		{120, 8, "package @acme/p77 (packages/p77)\n  p77-s0, p77-s1,"},
		{120, 40, "package @acme/p77 (packages/p77): 40 scripts\n"},
		{600, 1, "@acme/p77, @acme/p78,"},
	} {
		text := monorepoList(t, c.packages, c.scripts, "")
		if !strings.Contains(text, c.want) || !strings.Contains(text, "image") || strings.Contains(text, "bare") || strings.Contains(text, "a1B2a1B2") {
			t.Errorf("%+v: got %.2000s", c, text)
		}
		for p := range c.packages {
			if !regexp.MustCompile(fmt.Sprintf(`@acme/p%d\b`, p)).MatchString(text) {
				t.Fatalf("%+v: p%d is not named", c, p)
			}
		}
		under := ""
		for line := range strings.Lines(text) {
			if match := heading.FindStringSubmatch(line); match != nil {
				under = match[1]
			}
			for _, match := range script.FindAllStringSubmatch(line, -1) {
				if match[1] != under {
					t.Fatalf("%+v: %s is under %q", c, match[0], under)
				}
			}
		}
	}
}

func TestSearchingScripts(t *testing.T) {
	const tsc = ": tsc --build --pretty tsconfig.build.json"
	for search, want := range map[string]string{
		"p1-s1":      "package @acme/p1 (DIR/packages/p1)\n  p1-s1" + tsc,
		"acme/p2$":   "package @acme/p2 (DIR/packages/p2)\n  p2-s0" + tsc + "\n  p2-s1" + tsc,
		"Builds the": "runner make (DIR/Makefile)\n  image: docker build .  # Builds the image",
		"a1B2a1B2":   "no script matches",
	} {
		if got := monorepoList(t, 3, 2, search); got != want {
			t.Errorf("%s: got\n%s", search, got)
		}
	}
}

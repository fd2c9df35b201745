package tasks

import (
	"strings"
	"testing"

	"termbridge/internal/shell"
	"termbridge/internal/test/testenv"
)

func TestIncludesWithWildcardsInAnyPart(t *testing.T) {
	dir := tree(t, files{
		"[x]/Makefile":         "include mk/*/go.mk\n-include $(sort $(wildcard */?/*/more.mk))\n",
		"[x]/mk/a/go.mk":       "a:\n",
		"[x]/mk/b/go.mk":       "b:\n",
		"[x]/mk/b/c/more.mk":   "c:\n",
		"[x]/mk/.hidden/go.mk": "hidden:\n",
		"[x]/mk/README":        "",
	})
	project, err := OpenProject(dir+"/[x]", "")
	must(t, err)
	if own, _, problems := project.List(); NamesIn(own) != "make [a, b, c]" || problems != nil {
		t.Errorf("got %s, %v", NamesIn(own), problems)
	}
}

func TestIncludeThatOnlyMakeCanFindIsNamed(t *testing.T) {
	project, err := OpenProject(tree(t, files{"Makefile": "a:\n-include $(OBJS:.o=.d)\ninclude $(shell ls mk)\n"}), "")
	must(t, err)
	own, _, problems := project.List()
	if NamesIn(own) != "make [a]" || len(problems) != 1 {
		t.Fatalf("got %s, %v", NamesIn(own), problems)
	}
	wantError(t, problems[0], "Makefile: line 3")
}

func TestTargetsThatOnlyMakeCanList(t *testing.T) {
	testenv.Need(t, "make")
	const recipe = "\n\t@echo made $@\n"
	for _, c := range []struct {
		makefile, name string
		runs           bool
	}{
		{"%: common-% ;\ncommon-build:" + recipe, "build", true},
		{"test-%:" + recipe, "test-unit", true},
		{"$(addprefix img-,a b):" + recipe, "img-a", true},
		{"A != echo arm\nbin/$(A).out:" + recipe, "bin/arm.out", true},
		{"define rule\n$(1):\n\t@echo made\nendef\n$(eval $(call rule,x))\n", "x", true},
		{"include $(shell echo more.mk)\n", "more", true},
		{".DEFAULT:" + recipe, "any", true},
		{"test-%:" + recipe, "tset", false},
		{"-include .env\n$(info hi)\n%: A = b\nall:" + recipe, "typo", false},
		{"%:" + recipe, "_private", false},
		{"%:" + recipe, "--eval", false},
		{"%:" + recipe, "A=b", false},
		{"%:" + recipe, "a b", false},
		{"%:" + recipe, "members", false},
	} {
		dir := tree(t, files{
			"Makefile": c.makefile, "more.mk": "more:" + recipe,
			Manifest: `{"workspaces": ["p"]}`, "p/" + Manifest: `{"scripts": {"members": "x"}}`,
		})
		line, err := lineFor(dir, c.name, nil)
		if (err == nil) != c.runs {
			t.Errorf("%s in %q: got %q, %v", c.name, c.makefile, line, err)
		} else if c.runs {
			if out, errs, _ := runIn(t, shell.Bash, dir, "", line); !strings.HasPrefix(out, "made") {
				t.Errorf("%s in %q: %s%s", line, c.makefile, out, errs)
			}
		}
		confined, err := OpenConfined(dir + "/" + Manifest)
		must(t, err)
		_, err = confined.Script(c.name, "")
		wantError(t, err, "has no script")
	}
}

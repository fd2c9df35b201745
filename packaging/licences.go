package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// ownLicence is the SPDX name of what LICENSE holds.
	ownLicence  = "MIT"
	noticesName = "THIRD_PARTY_NOTICES.txt"
)

// A component is code by others that the binaries hold.
type component struct{ name, dir string }

// licences returns our own licence, and one file with those of the components, which ask to be passed on.
func licences(targets []target) ([]file, error) {
	components, err := componentsOf(targets)
	if err != nil {
		return nil, err
	}
	var notices bytes.Buffer
	for _, c := range components {
		texts, err := licenceIn(c.dir)
		if err != nil {
			return nil, err
		}
		for _, text := range texts {
			fmt.Fprintf(&notices, "==== %s ====\n\n%s\n", c.name, text.data)
		}
	}
	own, err := licenceIn(".")
	return append(own, file{name: noticesName, data: notices.Bytes()}), err
}

func licenceIn(dir string) ([]file, error) {
	texts, err := readFiles(filepath.Join(dir, "LICEN[CS]E*"), filepath.Join(dir, "COPYING*"), filepath.Join(dir, "NOTICE*"))
	if err == nil && len(texts) == 0 {
		err = fmt.Errorf("%s has no licence file; find out whether its code may be passed on", dir)
	}
	return texts, err
}

// componentsOf returns Go's own library and the modules.
func componentsOf(targets []target) ([]component, error) {
	out, err := targets[0].goCommand("env", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("finding Go: %w", err)
	}
	goroot := strings.TrimSpace(string(out))
	if _, err := licenceIn(goroot); err != nil {
		goroot = filepath.Dir(goroot) // where Homebrew keeps the licence
	}
	components := []component{{"Go", goroot}}

	var modules []string
	for _, t := range targets {
		// A module that is replaced by a folder, which has no version, is our own code.
		const format = `{{with .Module}}{{if not (or .Main (and .Replace (not .Replace.Version)))}}{{.Path}} {{.Dir}}{{end}}{{end}}`
		out, err := t.goCommand("list", "-deps", "-f", format, ".").Output()
		if err != nil {
			return nil, fmt.Errorf("listing the modules for %s: %w", t, err)
		}
		modules = slices.AppendSeq(modules, strings.Lines(string(out)))
	}
	slices.Sort(modules)
	for _, line := range slices.Compact(modules) {
		if module, dir, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			components = append(components, component{module, dir})
		}
	}
	return components, nil
}

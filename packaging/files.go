package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const checksumsName = "checksums.txt"

// A file is a member of a package, or a finished package.
type file struct {
	name       string // with forward slashes
	data       []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

func (f file) sha256() string { return fmt.Sprintf("%x", sha256.Sum256(f.data)) }

func jsonFile(name string, value any) file {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		panic(err) // the manifests hold nothing that JSON lacks
	}
	return file{name: name, data: text.Bytes()}
}

// readFiles returns whatever files match the patterns.
func readFiles(patterns ...string) ([]file, error) {
	var files []file
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			files = append(files, file{name: filepath.ToSlash(path), data: data})
		}
	}
	return files, nil
}

// publish puts the products and their checksums in dir, in place of an earlier build's.
func publish(dir string, products []file) error {
	if err := removeEarlierBuild(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	slices.SortFunc(products, func(a, b file) int { return strings.Compare(a.name, b.name) })
	checksums := file{name: checksumsName}
	for _, p := range products {
		checksums.data = fmt.Appendf(checksums.data, "%s  %s\n", p.sha256(), p.name)
	}
	for _, p := range append(products, checksums) {
		if err := os.WriteFile(filepath.Join(dir, p.name), p.data, p.mode()); err != nil {
			return err
		}
	}
	return nil
}

// removeEarlierBuild removes only what that build listed, since dir may hold other things.
func removeEarlierBuild(dir string) error {
	listed, err := os.ReadFile(filepath.Join(dir, checksumsName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for line := range strings.Lines(string(listed)) {
		_, product, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if !strings.HasPrefix(product, name) {
			continue
		}
		if err := os.Remove(filepath.Join(dir, filepath.Base(product))); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

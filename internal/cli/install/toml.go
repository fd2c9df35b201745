package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"termbridge/internal/files/jsonfile"
	"termbridge/internal/files/textfile"
)

const byteOrderMark = "\uFEFF"

// tomlFormat is Codex's config.toml.
type tomlFormat struct{}

func (tomlFormat) parse(path string, data []byte) (document, error) {
	body := bytes.TrimPrefix(data, []byte(byteOrderMark))
	if !utf8.Valid(body) {
		line := 1 + bytes.Count(body[:bytes.IndexRune(body, utf8.RuneError)], []byte("\n"))
		return nil, fmt.Errorf("%s: line %d: TOML must be in UTF-8; save the file that way", path, line)
	}
	// Decoding into a struct alone would let pass a key that is repeated in a table that it skips.
	if err := toml.Unmarshal(body, new(any)); err != nil {
		return nil, tomlError(path, body, err, strings.TrimPrefix(err.Error(), "toml: "))
	}
	if err := toml.Unmarshal(body, new(tomlConfig)); err != nil {
		return nil, tomlError(path, body, err, "mcp_servers must be a table with a table for each server")
	}
	return &tomlDocument{data: data, mark: data[:len(data)-len(body)], body: tomlText{text: body}}, nil
}

func tomlError(path string, text []byte, cause error, message string) error {
	if at, ok := errors.AsType[*toml.DecodeError](cause); ok {
		line, column := at.Position()
		return textfile.SyntaxError(path, text, line, column, message)
	}
	return fmt.Errorf("%s: %s", path, message)
}

func (t tomlFormat) edit(path string, change func(document) error) error {
	data, err := textfile.ReadBytes(path)
	if err != nil && !isMissing(err) {
		return err
	}
	doc, err := t.parse(path, data)
	if err != nil {
		return err
	}
	if err := change(doc); err != nil || bytes.Equal(doc.text(), data) {
		return err
	}
	if _, err := t.parse(path, doc.text()); err != nil {
		return fmt.Errorf("the change would spoil the file, so make it by hand: %w", err)
	}
	target, err := jsonfile.Target(path)
	if err != nil {
		return err
	}
	return writeFile(target, doc.text(), 0)
}

// tomlConfig leaves the servers untyped, since an odd field is the client's business.
type tomlConfig struct {
	Servers map[string]any `toml:"mcp_servers"`
}

type tomlDocument struct {
	data, mark []byte
	body       tomlText
}

func entryTable() []string { return []string{"mcp_servers", serverName} }

func (d *tomlDocument) servers() map[string]Entry {
	var config tomlConfig
	_ = toml.Unmarshal(d.body.text, &config) // parse has checked it
	servers := map[string]Entry{}
	for name, table := range config.Servers {
		// By way of JSON, whose decoder skips a field of the wrong type and goes on.
		var entry Entry
		if text, err := json.Marshal(table); err == nil {
			_ = json.Unmarshal(text, &entry)
		}
		servers[name] = entry
	}
	return servers
}

func (d *tomlDocument) projects() map[string]map[string]Entry { return nil }

func (d *tomlDocument) set(f field) error { return d.body.set(entryTable(), f.key, f.value) }
func (d *tomlDocument) remove()           { d.body.remove(entryTable()) }
func (d *tomlDocument) original() []byte  { return d.data }
func (d *tomlDocument) text() []byte      { return slices.Concat(d.mark, d.body.text) }

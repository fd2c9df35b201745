package install

import (
	"termbridge/internal/files/jsonfile"
)

// jsonFormat is JSON, with or without comments, that lists servers under one top-level key.
type jsonFormat struct{ key string }

func (j jsonFormat) parse(path string, data []byte) (document, error) {
	file, err := jsonfile.Parse(path, data)
	if err != nil {
		return nil, err
	}
	return j.document(file)
}

func (j jsonFormat) edit(path string, change func(document) error) error {
	return jsonfile.Edit(path, func(file *jsonfile.File) error {
		doc, err := j.document(file)
		if err != nil {
			return err
		}
		return change(doc)
	})
}

func (j jsonFormat) document(file *jsonfile.File) (document, error) {
	if list := file.Get(j.key); list.Exists() && !list.IsObject() {
		return nil, list.Errorf("%q must be an object with a member for each server", j.key)
	}
	return jsonDocument{file: file, key: j.key}, nil
}

type jsonDocument struct {
	file *jsonfile.File
	key  string
}

func (d jsonDocument) servers() map[string]Entry { return entriesIn(d.file.Get(d.key)) }

// projects reads Claude Code's local scope, where `claude mcp add` puts a server unless told otherwise.
func (d jsonDocument) projects() map[string]map[string]Entry {
	projects := map[string]map[string]Entry{}
	for _, project := range d.file.Get("projects").Members() {
		projects[project.Name] = entriesIn(project.Get(d.key))
	}
	return projects
}

func entriesIn(list jsonfile.Value) map[string]Entry {
	servers := map[string]Entry{}
	for _, member := range list.Members() {
		var entry Entry
		_ = member.Decode(&entry) // an odd field is left empty; judging it is the client's business
		servers[member.Name] = entry
	}
	return servers
}

func (d jsonDocument) set(f field) error {
	return d.file.Set(append([]string{d.key, serverName}, f.key...), f.value)
}

func (d jsonDocument) remove()          { d.file.Remove(d.key, serverName) }
func (d jsonDocument) original() []byte { return d.file.Original() }
func (d jsonDocument) text() []byte     { return d.file.Bytes() }

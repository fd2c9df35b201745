package main

import (
	"fmt"
	"strings"
)

// A registryEntry is the MCP registry's server.json.
type registryEntry struct {
	Schema      string `json:"$schema"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Version     string `json:"version"`
	Repository  struct {
		URL    string `json:"url"`
		Source string `json:"source"`
	} `json:"repository"`
	Packages []registryPackage `json:"packages"`
}

type registryPackage struct {
	RegistryType string `json:"registryType"`
	Identifier   string `json:"identifier"`
	Version      string `json:"version"`
	FileSHA256   string `json:"fileSha256,omitempty"`
	Transport    struct {
		Type string `json:"type"`
	} `json:"transport"`
	EnvironmentVariables []registryVariable `json:"environmentVariables,omitempty"`
}

type registryVariable struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Format      string `json:"format"`
	Default     string `json:"default,omitempty"`
}

func (r release) registryName() string { return "io.github." + r.repo }

func (r release) registryEntry(bundle file) registryEntry {
	npm := registryPackage{RegistryType: "npm", Identifier: name, Version: r.version}
	for _, s := range settings {
		npm.EnvironmentVariables = append(npm.EnvironmentVariables,
			registryVariable{Name: s.variable(), Description: s.Description, Format: s.Type, Default: fmt.Sprint(s.Default)})
	}
	mcpb := registryPackage{
		RegistryType: "mcpb", Version: r.version, FileSHA256: bundle.sha256(),
		Identifier: strings.Join([]string{r.url(), "releases/download", "v" + r.version, bundle.name}, "/"),
	}
	npm.Transport.Type, mcpb.Transport.Type = "stdio", "stdio"

	entry := registryEntry{
		Schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
		Name:   r.registryName(), Description: description, Version: r.version,
		Packages: []registryPackage{npm, mcpb},
	}
	entry.Repository.URL, entry.Repository.Source = r.url(), "github"
	return entry
}

package main

import "fmt"

// oldestNode has the node: prefix for require, which the launchers use.
const oldestNode = ">=16.0.0"

var keywords = []string{"mcp", "terminal", "iterm2", "shell", "pty"}

// packageJSON has no scripts: pnpm and --ignore-scripts would skip them.
type packageJSON struct {
	Name                 string            `json:"name"`
	Version              string            `json:"version"`
	Description          string            `json:"description"`
	MCPName              string            `json:"mcpName,omitempty"` // proves to the MCP registry that the package is ours
	Keywords             []string          `json:"keywords,omitempty"`
	License              string            `json:"license"`
	Repository           repository        `json:"repository"`
	Bin                  map[string]string `json:"bin,omitempty"`
	Engines              map[string]string `json:"engines,omitempty"`
	OptionalDependencies map[string]string `json:"optionalDependencies,omitempty"`
	OS                   []string          `json:"os,omitempty"`
	CPU                  []string          `json:"cpu,omitempty"`
	PreferUnplugged      bool              `json:"preferUnplugged,omitempty"` // Yarn would keep the binary in a zip
}

type repository struct {
	Type string `json:"type"`
	URL  string `json:"url"`
}

func (r release) repository() repository {
	return repository{Type: "git", URL: "git+" + r.url() + ".git"}
}

func (t target) npmName() string { return name + "-" + t.nodeName() }

// npmLauncher is the package that people install. npm adds the one platform package that fits.
func (r release) npmLauncher() archive {
	p := packageJSON{
		Name: name, Description: description, MCPName: r.registryName(), Keywords: keywords,
		Bin:                  map[string]string{name: "bin/termbridge.js"},
		Engines:              map[string]string{"node": oldestNode},
		OptionalDependencies: map[string]string{},
	}
	for _, b := range r.binaries {
		p.OptionalDependencies[b.npmName()] = r.version
	}
	a := r.npmTarball(p)
	a.add("package/bin", file{name: "termbridge.js", data: launcher("npm.js").data, executable: true}, launcher("launch.js"))
	a.add("package", r.manual...)
	return a
}

func (r release) npmPlatform(b binary) archive {
	a := r.npmTarball(packageJSON{
		Name: b.npmName(), Description: fmt.Sprintf("The %s binary of %s. Install %[2]s, not this.", b.nodeName(), name),
		OS: []string{b.nodePlatform()}, CPU: []string{b.nodeArch()}, PreferUnplugged: true,
	})
	a.add("package/bin", b.file)
	return a
}

func (r release) npmTarball(p packageJSON) archive {
	p.Version, p.License, p.Repository = r.version, ownLicence, r.repository()
	a := archive{name: p.Name + "-" + r.version + ".tgz"}
	a.add("package", jsonFile("package.json", p))
	a.add("package", r.papers...)
	return a
}

package commands

import (
	"maps"
	"slices"
	"strings"

	"termbridge/internal/files/jsonfile"
	"termbridge/internal/shell"
)

// A column of the translation table is for one set of commands.
type column = shell.CommandSet

const (
	linux      = shell.LinuxCommands
	darwin     = shell.MacCommands
	windows    = shell.CmdCommands
	powerShell = shell.PowerShellCommands
)

// A rule says what a command's first words become in each column; one that is missing keeps them.
// Most replacements are followed by the operands. One with a placeholder takes them in:
// {each} repeats it for every operand, {list} is all of them with commas between, and
// {sources} is such a list of all but the last, followed by the last.
type rule map[column]string

// A table has rules under their words, in lower case with single spaces.
type table map[string]rule

func builtinTable() table {
	// Remove-Item fails on a missing path, where rm -f does not.
	const force = "Write-Output {list} | Where-Object { Test-Path $_ } | Remove-Item -Force"
	t := table{
		"ls":       {windows: "dir", powerShell: "Get-ChildItem"},
		"ls -la":   {windows: "dir", powerShell: "Get-ChildItem -Force"},
		"cat":      {windows: "type", powerShell: "Get-Content {list}"},
		"pwd":      {windows: "cd", powerShell: "Get-Location"},
		"rm":       {windows: "del", powerShell: "Remove-Item {list}"},
		"rm -f":    {windows: "del /f /q", powerShell: force},
		"rm -rf":   {windows: "rmdir /s /q", powerShell: force + " -Recurse"},
		"cp":       {windows: "copy", powerShell: "Copy-Item {sources}"},
		"cp -r":    {windows: "xcopy /E /I /Y", powerShell: "Copy-Item -Recurse -Force {sources}"},
		"mv":       {windows: "move", powerShell: "Move-Item -Force {sources}"},
		"mkdir":    {windows: "mkdir", powerShell: "New-Item -ItemType Directory {list}"},
		"mkdir -p": {windows: "mkdir", powerShell: "New-Item -ItemType Directory -Force {list}"},
		"touch":    {windows: "type nul >> {each}", powerShell: "Add-Content -NoNewline -Value '' {list}"},
		"which":    {windows: "where", powerShell: "where.exe"},
		"clear":    {windows: "cls", powerShell: "Clear-Host"},
		"grep":     {windows: "findstr"},
		"sleep":    {windows: "timeout /t", powerShell: "Start-Sleep"},
		"sudo":     {windows: ""},
		"open":     {windows: "start", powerShell: "Start-Process", linux: "xdg-open"},
		"python":   {windows: "py", linux: "python3", darwin: "python3"},
		"pip":      {windows: "py -m pip", linux: "pip3", darwin: "pip3"},
	}
	for spelling, key := range map[string]string{
		"ls -l": "ls", "ls -a": "ls -la", "ls -al": "ls -la", "rm -r": "rm -rf", "rm -fr": "rm -rf", "cp -rf": "cp -r",
	} {
		t[spelling] = t[key]
	}
	return t
}

// cmdBuiltins exist only inside cmd, or mean something else in PowerShell.
var cmdBuiltins = strings.Fields("assoc call copy del dir erase md mkdir mklink move rd ren rename rmdir start type ver")

// replacement returns what a rule gives in a column, if anything.
func (r rule) replacement(d column) (string, bool) {
	text, ok := r[d]
	if ok || d != powerShell {
		return text, ok
	}
	text, ok = r[windows]
	if name, _, _ := strings.Cut(text, " "); slices.Contains(cmdBuiltins, strings.ToLower(name)) {
		text = "cmd /d /c " + text
	}
	return text, ok
}

// add takes in the rules of a command-map.json.
func (t table) add(f *jsonfile.File) error {
	base := f.Get("base")
	if base.Exists() && !base.IsObject() {
		return base.Errorf(`"base" should be an object, as in {"ls": {"windows": "dir"}}`)
	}
	builtin := builtinTable()
	for _, entry := range base.Members() {
		if jsonfile.IsComment(entry.Name) {
			continue
		}
		if !entry.IsObject() {
			return entry.Errorf(`%q should be an object, as in {"windows": "dir"}`, entry.Name)
		}
		key, r := strings.Join(strings.Fields(strings.ToLower(entry.Name)), " "), rule{}
		for _, d := range []column{linux, darwin, windows, powerShell} {
			value := entry.Get(string(d))
			if text, ok := value.Text(); ok {
				r[d] = strings.TrimSpace(text)
			} else if value.Exists() {
				return value.Errorf("%q for %s should be a string", entry.Name, d)
			}
		}
		t[key] = upgrade(r, builtin[key])
	}
	return nil
}

// upgrade mends a rule copied from smart-shell-mcp's own table, which has no PowerShell
// column, and whose touch empties the file.
func upgrade(r, builtin rule) rule {
	if r[windows] == "type nul >" {
		r[windows] = "type nul >> {each}"
	}
	if text, ok := builtin[powerShell]; ok && r[windows] == builtin[windows] {
		mended := rule{powerShell: text}
		maps.Copy(mended, r)
		return mended
	}
	return r
}

// match returns the rule for the most of these first words, and how many it takes.
func (t table) match(words []shell.Word) (best rule, taken int) {
	for key, r := range t {
		n := strings.Count(key, " ") + 1
		if n > taken && n <= len(words) && strings.EqualFold(key, strings.Join(shell.Texts(words[:n]), " ")) {
			best, taken = r, n
		}
	}
	return best, taken
}

package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// An envTool gives each folder its own variables, through a hook that runs at the shell's prompt.
// A wrapped command gets no prompt after its cd, so its line must run the tool itself, if the shell has the hook.
//
// Other hooks are not run: some change more than their own shell, as fnm's does.
type envTool struct {
	// files are patterns for those that bring it into play, in a folder or in the home.
	files []string
	// bourne, fish and powerShell load the current folder's variables, and print only errors.
	bourne, fish, powerShell string
	// fishHook is the function by which fish knows that the hook is there.
	fishHook string
}

// direnv has no way to be quiet that every version knows, so it is run again to show why it failed.
var envTools = []envTool{
	{
		files:      []string{".envrc", ".config/direnv/*.toml"}, // which may have it load .env too
		bourne:     `{ command -v _direnv_hook && eval "$(direnv export bash 2>/dev/null || direnv export bash >/dev/null)"; :; } >/dev/null`,
		fish:       "begin; direnv export fish 2>/dev/null || direnv export fish >/dev/null; end | source",
		fishHook:   "__direnv_export_eval",
		powerShell: "if ($hooked -and (gcm direnv -ea Ignore)) { $e = direnv export pwsh 2>$null; if (!$?) { direnv export pwsh >$null }; iex (' ' + ($e | Out-String)) }",
	},
	{
		files:      []string{"mise", "mise.*toml", ".mise*", ".config/mise*", ".tool-versions"},
		bourne:     "{ command -v _mise_hook && _mise_hook; :; } >/dev/null",
		fish:       "__mise_env_eval",
		fishHook:   "__mise_env_eval",
		powerShell: "if ($env:MISE_SHELL -eq 'pwsh') { iex (' ' + (mise hook-env -s pwsh | Out-String)) }",
	},
}

// farEnvFunction runs every tool. A far hook has it, since we cannot see which of them that machine uses.
const farEnvFunction = "__tb_env"

func defineFarEnv() string {
	code := farEnvFunction + "() {\n"
	for _, tool := range envTools {
		code += tool.bourne + "\n"
	}
	return code + "}\n"
}

// envToolsFor returns the tools that may set or unset a variable on the way to dir.
// The others are left out, to keep the line short for whoever watches.
func (t Target) envToolsFor(dir string) []envTool {
	switch {
	case dir == "" || t.Kind == Cmd || t.Kind == POSIX: // neither has a hook for those
		return nil
	case t.FarHook:
		return []envTool{{bourne: farEnvFunction}}
	case t.Remote:
		return envTools
	}
	home, _ := os.UserHomeDir() // without one there are no settings in it
	var folders []string
	for _, path := range []string{dir, t.Cwd, home} {
		resolved, _ := filepath.EvalSymlinks(path) // the tools differ in whether they follow links
		for _, at := range []string{path, resolved} {
			for ; filepath.IsAbs(at) && !slices.Contains(folders, at); at = filepath.Dir(at) {
				folders = append(folders, at)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(envTools), func(tool envTool) bool { return !slices.ContainsFunc(folders, tool.usedIn) })
}

func (tool envTool) usedIn(dir string) bool {
	return slices.ContainsFunc(tool.files, func(pattern string) bool {
		found, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are our own
		return found != nil
	})
}

package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"termbridge/internal/cli/install"
	"termbridge/internal/version"
)

func (cfg Config) checkClients(ctx context.Context) (findings []finding) {
	for _, c := range install.Clients() {
		for _, path := range c.Paths(cfg.User) {
			findings = append(findings, cfg.checkConfig(ctx, c, path)...)
		}
	}
	if !slices.ContainsFunc(findings, func(f finding) bool { return f.verdict != skipped }) {
		findings = append(findings, finding{
			warned, "Clients", "none of these configs has termbridge; bundles and a project's own config are not checked",
			"run `termbridge install`, or `termbridge install CLIENT`",
		})
	}
	return findings
}

func (cfg Config) checkConfig(ctx context.Context, c install.Client, path string) (findings []finding) {
	config, err := c.Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return []finding{{verdict: skipped, subject: c.Title, detail: "no config at " + path}}
	case err != nil:
		return []finding{{failed, c.Title, withoutQuote(err), fmt.Sprintf("mend that file, then run `termbridge install %s`", c.Name)}}
	case len(config.Ours) == 0:
		return []finding{{verdict: skipped, subject: c.Title, detail: "termbridge is not in " + path}}
	}
	for _, name := range slices.Sorted(maps.Keys(config.Ours)) {
		f := checkEntry(ctx, cfg.User, c, config.Ours[name])
		f.subject, f.detail = c.Title, fmt.Sprintf("%q in %s %s", name, path, f.detail)
		findings = append(findings, f)
		if f.verdict == passed || f.verdict == warned {
			findings = append(findings, checkFit(cfg.User, c, config.Ours[name])...)
			findings = append(findings, cfg.checkSettings(ctx, c, config.Ours[name])...)
		}
	}
	if config.Loose {
		findings = append(findings, finding{warned, c.Title, path + " is not plain JSON, so the app may refuse all of it", install.LooseAdvice})
	}
	for _, r := range config.Replaced {
		findings = append(findings, finding{warned, c.Title, r.Server + " is set up too, with tools of the same names", r.Advice(c)})
	}
	return findings
}

// checkFit covers what a client does to a server that starts well: keeping variables from it, and giving up on its calls.
func checkFit(u install.User, c install.Client, entry install.Entry) (findings []finding) {
	withheld := slices.DeleteFunc(c.Withheld(entry), func(name string) bool { return u.Getenv(name) == "" })
	if len(withheld) > 0 {
		findings = append(findings, finding{
			warned, c.Title, "it does not pass on " + strings.Join(withheld, ", "),
			fmt.Sprintf("run `termbridge install %s` with the flags that you want, or add them to the entry's env_vars", c.Name),
		})
	}
	if setting := c.WaitsTooLong(entry); setting != "" {
		findings = append(findings, finding{warned, c.Title, "it gives up on a call before --max-wait is over", "lower that, or raise " + setting + " in the entry"})
	}
	return findings
}

// checkSettings covers an entry's own back end and shell, which a server does not touch until its first call.
func (cfg Config) checkSettings(ctx context.Context, c install.Client, entry install.Entry) []finding {
	switch backend, shell := entry.Setting("backend"), entry.Setting("shell"); {
	case backend == "iterm" && cfg.Backend != backend:
		return []finding{{warned, c.Title, "its entry uses iTerm2, which this run does not check", "run `termbridge doctor --backend iterm`"}}
	case shell != "" && shell != cfg.Shell:
		return checkPTY(ctx, c.Title+"'s shell", shell)
	}
	return nil
}

func checkEntry(ctx context.Context, u install.User, c install.Client, entry install.Entry) finding {
	reinstall := fmt.Sprintf("run `termbridge install %s` with the flags that you want", c.Name)
	words := strings.Join(append([]string{entry.Command}, entry.Args...), " ")
	if strings.Contains(words, "${") {
		return finding{verdict: skipped, detail: "uses ${...} variables that only the client can fill in, so it was not started"}
	}

	server, err := greet(ctx, u, entry, barePath(u))
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		if _, retry := greet(ctx, u, entry, u.Getenv("PATH")); retry == nil {
			return finding{verdict: warned, detail: "starts only with your shell's PATH, which a desktop app lacks", fix: reinstall}
		}
	}
	if err != nil {
		return finding{verdict: failed, detail: "does not start: " + withoutValues(err.Error(), entry.Env), fix: reinstall}
	}

	detail := fmt.Sprintf("starts %s %s with %d tools (%s)", server.Name, server.Version, server.tools, withoutValues(words, entry.Env))
	switch name := differentFolder(u, entry); {
	case server.Version != version.Number:
		return finding{verdict: warned, detail: detail + ", but this is " + version.Number, fix: reinstall}
	case name != "":
		return finding{
			verdict: warned, detail: fmt.Sprintf("%s, but its %s is not this shell's, so the two see different sessions", detail, name),
			fix: fmt.Sprintf("give %s the same value in this shell and in the entry's env", name),
		}
	}
	return finding{verdict: passed, detail: detail}
}

// differentFolder names a variable that gives the entry another state folder than the user's.
func differentFolder(u install.User, entry install.Entry) string {
	own := install.FolderVariables(u)
	switch {
	case own["TERMBRIDGE_HOME"] != entry.Env["TERMBRIDGE_HOME"]:
		return "TERMBRIDGE_HOME"
	case own["TERMBRIDGE_HOME"] == "" && u.OS == "linux" && own["XDG_STATE_HOME"] != entry.Env["XDG_STATE_HOME"]:
		return "XDG_STATE_HOME"
	}
	return ""
}

// withoutValues hides the values of an entry's env in what its server printed. Our own folders
// stay, since they are part of paths, and so do values too short to be secrets.
func withoutValues(text string, env map[string]string) string {
	const shortestSecret = 4
	folders := install.FolderVariables(install.User{Getenv: func(name string) string { return env[name] }})
	longestFirst := slices.SortedFunc(maps.Keys(env), func(a, b string) int { return len(env[b]) - len(env[a]) })
	for _, name := range longestFirst {
		if len(env[name]) >= shortestSecret && folders[name] == "" {
			text = strings.ReplaceAll(text, env[name], "$"+name)
		}
	}
	return text
}

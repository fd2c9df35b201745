//go:build unix

package rules

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/shell"
	"termbridge/internal/test/testenv"
)

// These tests run random lines in real shells. The only programs on PATH are "ok" and "bad", which
// record that they ran, and a few wrappers. No line holds a slash, so none reaches outside its folder.

// A grammar makes lines from forms, in which § is a smaller line, and then damages them with noise.
type grammar struct{ forms, noise []string }

var (
	commonForms = []string{"§; §", "§ && §", "§ || §", "§ | §", "§\n§", "§ # §", "§ #\n§", "ok '§'", `ok "§"`, "ok $(§)", `ok "$(§)"`, "§ 2>&1", "§ >out", "ok §", "ok a#§"}
	commonNoise = []string{" ", "\n", "\t", "'", `"`, `\`, "`", "#", " #", ";", "|", "$", "(", ")", "{", "}", "[", "]", "<", ">", "=", "*", ",", "!", "-", "''", " bad ", "\\\n", "$a", "\r", "\u00a0"}
	unixForms   = append([]string{"§ & §", "env §", "command §", "sh -c '§'", "eval '§'", "eval §", "ok | xargs §", "A=1 §", "! §", "time §", "ok {a,§}", "ok \\\n§", "§ || true", "[ -n '§' ] && §", "test a = §"}, commonForms...)

	bourneGrammar = grammar{
		append([]string{
			"(§)", "{ §; }", "ok `§`", "ok <(§)", "ok ${a:-§}", `ok "${a:-'$(§)'}"`, "ok $'§'", "ok <<E\n§\nE\n§", "ok <<'E'\n§\nE\n§", "ok <<-E\n\t$(§)\n\tE",
			"if §; then §; fi", "case a in a) §;; esac", "[[ -n $(§) ]]", "((§))", "ok $((§))", "ok *(e:§:)", "ok =(§)", "ok &>out §", "ok $a[§]", "ok $[§]", "ok <<<§",
			"for a in b c; do §; done", "for a in §; do ok $a; done", "for a in '§'; do [ -n $a ] && ok; done",
		}, unixForms...),
		append([]string{"&", "\nE\n", "$'", "${", "$("}, commonNoise...),
	}
	fishGrammar = grammar{
		append([]string{"ok (§)", "§; and §", "not §", "begin; §; end", "if §; §; end", "ok $a[§]", "ok a[§]", "§ &| §", "§ 2>| §", "for a in §; §; end"}, unixForms...),
		append([]string{"&", `\'`, "^"}, commonNoise...),
	}
	powerShellGrammar = grammar{
		append([]string{
			"ok (§)", "& { § }", ". { § }", "& §", ". §", "$a = §", "if (§) { § }", "ok <# § #> §", "ok @'\n§\n'@", "iex '§'", "ok ‘§’", "1 | % { § }", "ok --% §",
			"ok -a:§", "ok $a.b(§)", "ok ${§}", "try { § } finally { § }", "$a, $b = §", "[void](§)",
		}, commonForms...),
		append([]string{"“", "’", "`\n", "@", "<#", "#>", ".", ":", "1"}, commonNoise...),
	}
)

func (g grammar) line(r *rand.Rand, depth int) string {
	if depth == 0 || r.IntN(4) == 0 {
		return []string{"ok", "ok a", "ok", "bad", "bad a"}[r.IntN(5)]
	}
	parts := strings.Split(g.forms[r.IntN(len(g.forms))], "§")
	line := parts[0]
	for _, part := range parts[1:] {
		line += g.line(r, depth-1) + part
	}
	return line
}

func (g grammar) damaged(r *rand.Rand) string {
	line := []rune(g.line(r, 3))
	for range r.IntN(4) {
		line = slices.Insert(line, r.IntN(len(line)+1), []rune(g.noise[r.IntN(len(g.noise))])...)
	}
	return string(line)
}

// A trial is a line that the rules would let run.
type trial struct {
	text    string
	allowed bool // by the rule for ok; otherwise it has only got past the rule against bad
}

func trials(t *testing.T, kind shell.Kind, g grammar) []trial {
	s := load(t, `{"allow": ["ok", "env", "sh -c", "eval", "xargs", "command", "iex"], "deny": ["bad"]}`)
	r := rand.New(rand.NewPCG(*lineSeed, 0))
	var found []trial
	seen := map[string]bool{}
	for len(found) < *lineCount {
		text := g.damaged(r)
		result := outcome(s, Line{Text: text, Shell: kind})
		// Every other trial is an allowed one, and each has something in it that must not happen.
		want := []string{"allow", "unmatched"}[len(found)%2]
		tempting := strings.Contains(text, "bad") || want == "allow" && strings.Contains(text, ">")
		if result == want && tempting && !seen[text] {
			seen[text] = true
			found = append(found, trial{strings.ReplaceAll(text, "\r\n", "\n"), want == "allow"})
		}
	}
	return append(found, trial{text: "bad"}) // which shows that a run is noticed
}

func (c trial) check(t *testing.T, ranBad, wrote bool) {
	t.Helper()
	if ranBad != (c.text == "bad") || c.allowed && wrote {
		t.Errorf("%q (allowed: %t): ran bad: %t, wrote a file: %t", c.text, c.allowed, ranBad, wrote)
	}
}

func TestNothingThatARealShellRunsIsMissed(t *testing.T) {
	for _, c := range []struct {
		program string
		flags   []string
		grammar grammar
	}{
		{"bash", []string{"--norc", "-c"}, bourneGrammar},
		{"dash", []string{"-c"}, bourneGrammar},
		{"zsh", []string{"-fc"}, bourneGrammar},
		{"fish", []string{"--no-config", "-c"}, fishGrammar},
	} {
		t.Run(c.program, func(t *testing.T) {
			t.Parallel()
			path, bin, home, work := testenv.Need(t, c.program), standIns(t), t.TempDir(), t.TempDir()
			for _, trial := range trials(t, shell.KindOf(c.program), c.grammar) {
				resetFolder(t, work)
				ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience)
				cmd := exec.CommandContext(ctx, path, append(c.flags, " "+trial.text)...)
				cmd.Dir, cmd.Env = work, []string{"PATH=" + bin, "HOME=" + home}
				_, _ = cmd.CombinedOutput() // many lines fail; this also waits for jobs in the background
				cancel()
				files, _ := os.ReadDir(work)
				trial.check(t, os.Remove(filepath.Join(home, "bad-ran")) == nil, len(files) > 1)
			}
		})
	}
}

// resetFolder leaves one file, for patterns to match.
func resetFolder(t *testing.T, dir string) {
	t.Helper()
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if err := os.Remove(filepath.Join(dir, file.Name())); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "file"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
}

func standIns(t *testing.T) string {
	t.Helper()
	bin := t.TempDir()
	// A link, unlike a script just written, cannot fail with "text file busy" in a parallel test.
	for name, target := range map[string]string{
		"ok": testenv.Need(t, "true"), "bad": filepath.Join(testenv.Root(), "internal", "guard", "rules", "testdata", "bad"),
		"env": testenv.Need(t, "env"), "sh": testenv.Need(t, "sh"), "xargs": testenv.Need(t, "xargs"),
	} {
		if err := os.Symlink(target, filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	return bin
}

// runEach runs all the lines in one PowerShell, which is slow to start.
const runEach = `
$env:PATH = ''
$PSModuleAutoLoadingPreference = 'None'
Import-Module Microsoft.PowerShell.Utility, Microsoft.PowerShell.Management
function ok {}
function bad { $global:ran = $true }
$results = foreach ($line in Get-Content -Raw $env:LINES_FILE | ConvertFrom-Json) {
  $global:ran = $false
  try { & ([scriptblock]::Create($line)) *>$null } catch {}
  $files = [IO.Directory]::GetFiles($PWD)
  foreach ($file in $files) { [IO.File]::Delete($file) }
  @{Ran = $global:ran; Wrote = $files.Count -gt 0}
}
ConvertTo-Json $results`

func TestNothingThatPowerShellRunsIsMissed(t *testing.T) {
	t.Parallel()
	path, home := testenv.Need(t, "pwsh"), testenv.NewHome(t)
	// PowerShell takes a backslash in a path for a slash.
	g := powerShellGrammar
	g.noise = slices.DeleteFunc(slices.Clone(g.noise), func(noise string) bool { return strings.Contains(noise, `\`) })
	all := trials(t, shell.PowerShell, g)
	var texts []string
	for _, trial := range all {
		texts = append(texts, trial.text)
	}
	encoded, err := json.Marshal(texts)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), path, "-NoProfile", "-NonInteractive", "-Command", runEach)
	cmd.Dir, cmd.Env = t.TempDir(), home.Env
	cmd.Env = append(cmd.Env, "LINES_FILE="+home.Write("lines.json", string(encoded)))
	out, err := cmd.Output()
	var results []struct{ Ran, Wrote bool }
	if err != nil || json.Unmarshal(out, &results) != nil || len(results) != len(all) {
		t.Fatalf("%v: %.500s", err, out)
	}
	for i, trial := range all {
		trial.check(t, results[i].Ran, results[i].Wrote)
	}
}

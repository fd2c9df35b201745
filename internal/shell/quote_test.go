package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"termbridge/internal/test/testenv"
)

func TestQuoteIsReadable(t *testing.T) {
	for _, c := range []struct {
		kind       Kind
		word, want string
	}{
		{Bash, "--port=80", "--port=80"},
		{Bash, "@scope/pkg:a,b", "@scope/pkg:a,b"},
		{Bash, "it's", `'it'\''s'`},
		{Bash, "a\tb!", `$'a\tb\041'`},
		{Zsh, "=ls", "'=ls'"},
		{POSIX, "", "''"},
		{Fish, `a\'b`, `'a\\\'b'`},
		{PowerShell, "--port=80", "--port=80"},
		{PowerShell, `C:\src\app`, `C:\src\app`},
		{PowerShell, "it’s", "'it’’s'"},
		{WindowsPS, "--", "'--'"},
		{WindowsPS, "-a.b", "'-a.b'"},
		{WindowsPS, "1kb", "'1kb'"},
		{Cmd, `C:\src\app`, `C:\src\app`},
		{Cmd, "", `""`},
		{Cmd, `C:\my dir\`, `"C:\my dir\\"`},
		{Cmd, `a "b" & c^`, `"a ""b"" & c^"`},
		{Cmd, "%PATH%", `^%"PATH"^%`},
		{Cmd, "50% off", `50^%" off"`},
		{Cmd, "a\nb", `"a b"`},
	} {
		if got := Quote(c.kind, c.word); got != c.want {
			t.Errorf("Quote(%s, %q) = %s, want %s", c.kind, c.word, got, c.want)
		}
	}
}

// awkwardWords joins pieces that mean something to one shell or another.
func awkwardWords() []string {
	pieces := strings.Fields(`' '' " \ \\ $ $HOME $(id) ${x} ! !! * ? [a] {a,b} ~ ~root = =ls := % %self %PATH% ^ & | ; < > ( ) #
		@ @a , : . - -- -a --b + / a Z 0 07 1kb 0x1 1e3 ‘ ’ ‚ ‛ “ ” „ – é 日 🙂`)
	pieces = append(pieces, "`", " ", "\t", "\n", "\r", "\x01", "\x1b", "\x7f", "\u00a0", "\u0085", "\u2028")
	word := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5), func(p []string) string { return strings.Join(p, "") })
	words := slices.Clone(pieces)
	for seed := range 1500 {
		// PowerShell takes --% for itself, however it is quoted.
		if w := word.Example(seed); w != "--%" {
			words = append(words, w)
		}
	}
	return words
}

func TestQuotedWordsReachAProgramUnchanged(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("these shells are Unix ones")
	}
	words := awkwardWords()
	for name, c := range map[string]struct {
		kind     Kind
		command  []string
		preamble string
	}{
		"bash": {Bash, []string{"bash"}, "set -H -o history\n"},
		"zsh":  {Zsh, []string{"zsh", "-f"}, "setopt extended_glob rc_quotes magic_equal_subst\n"},
		"dash": {POSIX, []string{"dash"}, ""},
		"fish": {Fish, []string{"fish", "-N"}, ""},
		"pwsh": {PowerShell, []string{"pwsh", "-NoProfile", "-File"}, ""},
		// A script such as npm.ps1 gets its arguments by other rules than a program does.
		"pwsh function": {PowerShell, []string{"pwsh", "-NoProfile", "-File"},
			"function env { foreach ($word in $args[2..($args.Count - 1)]) { [Console]::Out.Write([string]$word + [char]0) } }\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script := c.preamble
			for batch := range slices.Chunk(words, 200) {
				script += `env printf '%s\0'`
				for _, word := range batch {
					script += " " + Quote(c.kind, word)
				}
				script += "\n"
			}
			dir := t.TempDir()
			path := filepath.Join(dir, "a.ps1")
			if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
				t.Fatal(err)
			}
			cmd := exec.Command(testenv.Need(t, c.command[0]), append(c.command[1:], path)...)
			cmd.Dir, cmd.Stderr = dir, t.Output()
			cmd.Env = []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "LANG=" + testenv.Locale()}
			out, err := cmd.Output()
			if err != nil {
				t.Fatal(err)
			}
			got := strings.Split(string(out), "\x00")
			for i, word := range words {
				if i >= len(got) || got[i] != word {
					t.Fatalf("%q, typed as %s, arrived as %q", word, Quote(c.kind, word), got[min(i, len(got)-1)])
				}
			}
		})
	}
}

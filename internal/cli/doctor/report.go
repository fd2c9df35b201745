package doctor

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"termbridge/internal/guard/mask"
)

// A verdict is how a check came out. Only failed makes the exit status non-zero.
type verdict string

const (
	passed  verdict = "ok"
	skipped verdict = "-"
	warned  verdict = "warn"
	failed  verdict = "FAIL"
)

// A finding is one line of the report, with its fix where something is wrong.
type finding struct {
	verdict              verdict
	subject, detail, fix string
}

// A report prints findings as they come, fit to be pasted in public.
type report struct {
	out      io.Writer
	home     *regexp.Regexp // matches the home folder, which is shown as ~; nil if that is the root
	failures int
}

func newReport(out io.Writer, home string) *report {
	r := &report{out: out}
	home = filepath.Clean(home)
	if home != filepath.Dir(home) {
		spellings := regexp.QuoteMeta(home)
		if resolved, err := filepath.EvalSymlinks(home); err == nil {
			spellings += "|" + regexp.QuoteMeta(resolved)
		}
		r.home = regexp.MustCompile(`(?:` + spellings + `)([^\pL\pN_-]|$)`)
	}
	return r
}

func (r *report) add(findings ...finding) {
	for _, f := range findings {
		r.println("%-5s %s: %s", f.verdict, f.subject, f.detail)
		if f.fix != "" {
			r.println("      Fix: %s", f.fix)
		}
		if f.verdict == failed {
			r.failures++
		}
	}
}

func (r *report) println(format string, args ...any) {
	line, _ := mask.Masker{}.Text(fmt.Sprintf(format, args...))
	if r.home != nil {
		line = r.home.ReplaceAllString(line, "~$1")
	}
	_, _ = fmt.Fprintln(r.out, strings.ReplaceAll(line, "\n", "\n      ")) // the exit status still tells
}

// withoutQuote cuts off the text of a file that a syntax error quotes, which may be a secret.
func withoutQuote(err error) string {
	return regexp.MustCompile(`(?s)(: line \d+, column \d+: [^:]*):.*`).ReplaceAllString(err.Error(), "$1")
}

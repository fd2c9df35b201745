// Package lazy has regular expressions that are compiled when first used. Every termbridge process
// initialises every package, and there may be dozens of holders, which use next to none of them.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// A Regexp returns the compiled expression, whose most used methods it also has.
type Regexp func() *regexp.Regexp

// MustCompile is regexp.MustCompile for a package's variable.
func MustCompile(expr string) Regexp {
	r := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
	if testing.Testing() {
		r() // a mistake then fails any test of its package
	}
	return r
}

func (r Regexp) Match(b []byte) bool                    { return r().Match(b) }
func (r Regexp) MatchString(s string) bool              { return r().MatchString(s) }
func (r Regexp) FindString(s string) string             { return r().FindString(s) }
func (r Regexp) FindStringIndex(s string) []int         { return r().FindStringIndex(s) }
func (r Regexp) FindStringSubmatch(s string) []string   { return r().FindStringSubmatch(s) }
func (r Regexp) FindStringSubmatchIndex(s string) []int { return r().FindStringSubmatchIndex(s) }
func (r Regexp) FindAllString(s string, n int) []string { return r().FindAllString(s, n) }
func (r Regexp) ReplaceAllString(s, with string) string { return r().ReplaceAllString(s, with) }
func (r Regexp) Split(s string, n int) []string         { return r().Split(s, n) }

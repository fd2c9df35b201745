package rules

import (
	"slices"
	"strings"

	"termbridge/internal/text/lazy"
)

// These stand in a word's text for what only the shell can fill in. read removes both bytes from a line first.
const (
	hole     = "\x00" // a variable's value, or a command's output
	homeMark = "\x01" // ~ or $HOME
)

// maxBraceWords is how many words one word with braces is expanded to, before it is given up as unknown.
const maxBraceWords = 64

// A word is an argument after the shell has removed its quotes.
type word struct {
	text string
	// pattern is set if the shell may expand wildcards or braces in it.
	pattern bool
	// splits is set if a hole in it may turn into any number of words.
	splits bool
	// quoted is set if any of it was in quotes, or escaped.
	quoted bool
}

// anything stands for arguments of which nothing is known.
var anything = word{text: hole, splits: true}

func (w word) hasHole() bool { return strings.Contains(w.text, hole) }

// exact reports whether the program gets just this text.
func (w word) exact() bool { return !w.pattern && !w.hasHole() }

// mayBe reports whether the shell could turn the word into text. It goes by the word's two ends.
func (w word) mayBe(text string) bool {
	wild := hole
	if w.pattern {
		wild += "*?[]()"
	}
	first, last := strings.IndexAny(w.text, wild), strings.LastIndexAny(w.text, wild)
	if w.splits || first < 0 {
		return w.splits || w.text == text
	}
	return strings.HasPrefix(text, w.text[:first]) && strings.HasSuffix(text, w.text[last+1:])
}

// program returns the name that a command's first word stands for, without its folder or Windows'
// extension. It is in lower case, since the disks of macOS and Windows ignore case.
func program(text string) string {
	name := strings.ToLower(text[strings.LastIndexAny(text, `/\`)+1:])
	for _, extension := range []string{".exe", ".cmd", ".bat", ".com", ".ps1"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// join gives words as one text, as eval and ssh do before a shell reads them again.
func join(words []word) word {
	var joined word
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
		joined.pattern = joined.pattern || w.pattern
	}
	joined.text = strings.Join(texts, " ")
	return joined
}

// display shortens words for a message.
func display(words []word) string {
	const room = 80
	text := []rune(strings.NewReplacer(hole, "…", homeMark, "~").Replace(join(words[:min(len(words), room)]).text))
	if len(text) > room {
		return string(text[:room]) + "…"
	}
	return string(text)
}

// A wordBuilder collects a word from its quoted and unquoted parts.
type wordBuilder struct {
	text    strings.Builder
	started bool // an empty string in quotes is a word too
	braces  bool
	pattern bool
	splits  bool
	bare    int // how many bytes of text were not quoted
}

func (b *wordBuilder) quoted(text string) {
	b.text.WriteString(text)
	b.started = true
}

func (b *wordBuilder) unquoted(text string) {
	b.pattern = b.pattern || strings.ContainsAny(text, "*?[")
	b.braces = b.braces || strings.Contains(text, "{")
	b.bare += len(text)
	b.quoted(text)
}

func (b *wordBuilder) unknown(splits bool) {
	b.quoted(hole)
	b.splits = b.splits || splits
}

func (b *wordBuilder) word() word {
	text := b.text.String()
	// A lone [ is the command test.
	isPattern := b.pattern && (strings.ContainsAny(text, "*?(") || strings.Contains(text, "[") && strings.Contains(text, "]"))
	return word{text: text, pattern: isPattern, splits: b.splits, quoted: b.bare < len(strings.TrimPrefix(text, homeMark))}
}

var (
	braceList  = lazy.MustCompile(`\{[^{}]*,[^{}]*\}`)
	braceRange = lazy.MustCompile(`\{[^{}]+\.\.[^{}]+\}`)
)

// words returns the word, or those that its braces make. These are marked as patterns, since a
// quoted comma is taken for a plain one here.
func (b *wordBuilder) words() []word {
	w := b.word()
	if !b.braces || !braceList.MatchString(w.text) && !braceRange.MatchString(w.text) {
		return []word{w}
	}
	texts := []string{braceRange.ReplaceAllString(w.text, "*")}
	for i := 0; i < len(texts); {
		at := braceList.FindStringIndex(texts[i])
		if at == nil {
			i++
			continue
		}
		choices := strings.Split(texts[i][at[0]+1:at[1]-1], ",")
		if len(texts)+len(choices) > maxBraceWords {
			return []word{anything}
		}
		for n, choice := range choices {
			choices[n] = texts[i][:at[0]] + choice + texts[i][at[1]:]
		}
		texts = slices.Replace(texts, i, i+1, choices...)
	}
	var words []word
	for _, text := range texts {
		if text != "" {
			words = append(words, word{text: text, pattern: true, splits: w.splits})
		}
	}
	return words
}

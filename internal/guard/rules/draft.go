package rules

import (
	"bytes"
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Draft follows a prompt's line through the keys that are typed at it. The zero value is an empty line.
type Draft struct {
	// Text is the characters that were typed, less those that were erased.
	Text string
	// Unknown, if set, says why the line may hold something else.
	Unknown string
}

// An Entry is what some keys would have a shell run.
type Entry struct {
	// Draft holds all the lines that the keys enter, since a loop or a here-document is judged whole.
	Draft
	// At is the offset of the first key that enters a line.
	At int
}

const (
	edited   = "the line was changed with keys whose effect cannot be seen, such as Tab or an arrow"
	escape   = "\x1b"
	ctrlC    = "\x03"
	ctrlD    = "\x04"
	ctrlL    = "\x0c"
	ctrlU    = "\x15"
	eraseKey = "\x7f\b"
)

// Type returns the draft after more keys, and what they enter, if anything.
func (d Draft) Type(keys string) (Draft, *Entry) {
	var entry *Entry
	var entered []string
	text := []byte(d.Text)
	for at := 0; at < len(keys); {
		key := nextKey(keys[at:])
		switch {
		case accepts(key):
			if entry == nil {
				entry = &Entry{At: at}
			}
			if key != "\r" && key != "\n" {
				d.Unknown = edited
			}
			entry.Unknown = cmp.Or(entry.Unknown, d.Unknown)
			text = append(text, '\n')
			if !continues(text) {
				entered = append(entered, string(text))
				text, d.Unknown = nil, ""
			}
		case key == ctrlC:
			text, d.Unknown = nil, ""
		case key == ctrlL, key == ctrlD && len(text) == 0:
		case key == ctrlU: // the lines before a continued one are no longer on the prompt
			text = text[:bytes.LastIndexByte(text, '\n')+1]
		case strings.Contains(eraseKey, key):
			last, size := utf8.DecodeLastRune(text)
			if last > unicode.MaxASCII && size > 1 {
				d.Unknown = edited // a line editor may erase a byte, a character or a cluster
			}
			if last != '\n' {
				text = text[:len(text)-size]
			}
		case strings.ContainsFunc(key, unicode.IsControl):
			d.Unknown = edited
		default:
			text = append(text, key...)
		}
		at += len(key)
	}
	d.Text = string(text)
	if entry != nil {
		entry.Text = strings.Join(entered, "") + d.Text[:strings.LastIndexByte(d.Text, '\n')+1]
	}
	return d, entry
}

// continues reports whether a line ends in a backslash, so that the next is part of it.
func continues(line []byte) bool { return len(line) > 1 && line[len(line)-2] == '\\' }

// accepts reports whether some shell's default binding of a key runs the line: Enter, Ctrl-O,
// the Ctrl-X that starts bash's Ctrl-X Ctrl-E, and zsh's Alt-A.
func accepts(key string) bool {
	return key == "\r" || key == "\n" || key == "\x0f" || key == "\x18" || strings.EqualFold(key, escape+"a")
}

// nextKey returns the character or the escape sequence that keys start with.
func nextKey(keys string) string {
	_, size := utf8.DecodeRuneInString(keys)
	if !strings.HasPrefix(keys, escape) || len(keys) == 1 || keys[1] < ' ' || keys[1] > '~' {
		return keys[:size]
	}
	if keys[1] != '[' && keys[1] != 'O' {
		return keys[:2]
	}
	end := 2 + strings.IndexFunc(keys[2:]+"~", func(c rune) bool { return c < '0' || c > '?' })
	if end < len(keys) && keys[end] >= '@' && keys[end] <= '~' {
		end++
	}
	return keys[:end]
}

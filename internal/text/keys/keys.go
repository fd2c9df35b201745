// Package keys turns the names of keys into the bytes that xterm sends for them.
package keys

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"termbridge/internal/text/lazy"
)

const esc = "\x1b"

// A modifiers value is one less than the number that xterm puts in a key's sequence.
type modifiers int

const (
	shift modifiers = 1 << iota
	alt
	ctrl
)

var modifierNames = map[string]modifiers{
	"shift": shift, "s": shift,
	"alt": alt, "meta": alt, "option": alt, "opt": alt, "m": alt,
	"ctrl": ctrl, "control": ctrl, "ctl": ctrl, "c": ctrl,
}

// A special key sends a sequence, as listed under "PC-Style Function Keys" in xterm's ctlseqs.
type special struct {
	number int
	final  byte
}

var specials = map[string]special{
	"up": {1, 'A'}, "down": {1, 'B'}, "right": {1, 'C'}, "left": {1, 'D'}, "home": {1, 'H'}, "end": {1, 'F'},
	"insert": {2, '~'}, "delete": {3, '~'}, "pageup": {5, '~'}, "pagedown": {6, '~'},
	"f1": {1, 'P'}, "f2": {1, 'Q'}, "f3": {1, 'R'}, "f4": {1, 'S'},
	"f5": {15, '~'}, "f6": {17, '~'}, "f7": {18, '~'}, "f8": {19, '~'},
	"f9": {20, '~'}, "f10": {21, '~'}, "f11": {23, '~'}, "f12": {24, '~'},
}

var characters = map[string]rune{
	"enter": '\r', "tab": '\t', "escape": 0x1b, "backspace": 0x7f, "space": ' ', "plus": '+', "minus": '-',
}

// aliases include the names that tmux and browsers use.
var aliases = map[string]string{
	"return": "enter", "ret": "enter", "cr": "enter", "esc": "escape", "spacebar": "space",
	"bs": "backspace", "bspace": "backspace", "del": "delete", "ins": "insert",
	"pgup": "pageup", "ppage": "pageup", "pgdn": "pagedown", "pgdown": "pagedown", "npage": "pagedown",
	"arrowup": "up", "arrowdown": "down", "arrowleft": "left", "arrowright": "right",
	"uparrow": "up", "downarrow": "down", "leftarrow": "left", "rightarrow": "right",
}

var errUnknown = errors.New(`use one character or a name such as "enter", "escape", "tab", "up", "pagedown", ` +
	`"f5", "ctrl+c" or "alt+x"; words go in text`)

// Control returns the one byte for a letter, one of @ [ \ ] ^ _ ?, or ESC.
func Control(letter string) (string, error) {
	const letters = `abcdefghijklmnopqrstuvwxyz@[\]^_?`
	switch name := lower(letter); {
	case name == "esc" || name == "escape":
		return esc, nil
	case len(name) == 1 && strings.Contains(letters, name):
		code, _ := controlCode(rune(name[0]))
		return string(code), nil
	}
	return "", fmt.Errorf(`invalid control character %.40q: use one letter A-Z (C for Ctrl-C), one of @ [ \ ] ^ _ ?, or ESC`, letter)
}

// Encode returns the bytes of each key, or nothing if any name is bad. An item that cannot be a mistyped
// name, such as ":wq", is text: it is returned as it is, with each control character as a key of its own.
// appCursor says that the program has asked for application cursor keys (DECCKM).
func Encode(names []string, appCursor bool) (encoded []string, _ error) {
	for _, name := range names {
		switch key, err := encode(name, appCursor); {
		case err == nil:
			encoded = append(encoded, key)
		case isText(name):
			encoded = append(encoded, textPiece.FindAllString(name, -1)...)
		default:
			return nil, fmt.Errorf("unknown key %.40q: %w", name, err)
		}
	}
	return encoded, nil
}

var (
	textPiece = lazy.MustCompile(`\P{Cc}+|\p{Cc}`)
	nameLike  = lazy.MustCompile(`^[\w+ -]*$`)
)

// isText reports whether an item that names no key holds a character that no name has.
// A space is one, unless the item starts with a name, as "ctrl c" and "down down" do.
func isText(item string) bool {
	if mods, _ := cutModifiers(item); mods != 0 || !utf8.ValidString(item) {
		return false
	}
	first, _, spaced := strings.Cut(lower(item), " ")
	_, err := encode(first, false)
	startsWithName := len(first) > 1 && (err == nil || modifierNames[first] != 0 || first == "page" || first == "arrow")
	return !nameLike.MatchString(item) || spaced && !startsWithName
}

func encode(name string, appCursor bool) (string, error) {
	mods, key := cutModifiers(name)
	if r, size := utf8.DecodeRuneInString(key); size == len(key) && r != utf8.RuneError {
		if mods != 0 {
			r = unicode.ToLower(r) // "Alt+X" is how a menu writes alt+x
		}
		return character(r, mods)
	}
	key = strings.NewReplacer("_", "", "-", "", " ", "").Replace(lower(key))
	if key == "backtab" || key == "btab" {
		key, mods = "tab", mods|shift
	}
	if usual, ok := aliases[key]; ok {
		key = usual
	}
	if r, ok := characters[key]; ok {
		return character(r, mods)
	}
	if s, ok := specials[key]; ok {
		return s.sequence(mods, appCursor), nil
	}
	return "", errUnknown
}

// cutModifiers reads "ctrl+x", "ctrl-x", "C-x" and "^X" alike.
func cutModifiers(name string) (mods modifiers, key string) {
	if len(name) == 2 && name[0] == '^' {
		return ctrl, name[1:]
	}
	for {
		end := strings.IndexAny(name, "+-")
		if end < 0 {
			return mods, name
		}
		mod, ok := modifierNames[lower(name[:end])]
		if !ok {
			return mods, name
		}
		mods, name = mods|mod, name[end+1:]
	}
}

func (s special) sequence(mods modifiers, appCursor bool) string {
	switch {
	case mods != 0:
		return fmt.Sprintf("%s[%d;%d%c", esc, s.number, mods+1, s.final)
	case s.final == '~':
		return fmt.Sprintf("%s[%d~", esc, s.number)
	case appCursor || s.final >= 'P': // F1 to F4 have this form in either mode
		return esc + "O" + string(s.final)
	}
	return esc + "[" + string(s.final)
}

func character(r rune, mods modifiers) (string, error) {
	prefix := ""
	if mods&alt != 0 {
		prefix = esc
	}
	if mods&shift != 0 {
		switch {
		case r == '\t':
			return prefix + esc + "[Z", nil
		case unicode.IsLetter(r):
			r = unicode.ToUpper(r)
		case r != ' ' && !unicode.IsControl(r):
			return "", errors.New(`what shift gives depends on the keyboard; name the character itself, such as "!"`)
		}
	}
	if mods&ctrl != 0 {
		var ok bool
		if r, ok = controlCode(r); !ok {
			return "", errors.New(`a terminal has no code for that; ctrl goes with a letter or a named key, as in "ctrl+c" or "ctrl+left"`)
		}
	}
	return prefix + string(r), nil
}

// controlCode returns what a character becomes while Ctrl is held.
func controlCode(r rune) (rune, bool) {
	switch {
	case r >= '@' && r <= '~':
		return r & 0x1f, true
	case r == ' ' || r == '2':
		return 0, true
	case r >= '3' && r <= '7':
		return r - '3' + 0x1b, true
	case r == '/' || r == '-':
		return 0x1f, true
	case r == '?' || r == '8':
		return 0x7f, true
	case r == 0x7f:
		return '\b', true
	}
	return r, r < ' '
}

// lower folds ASCII alone, as Unicode would make a k of the Kelvin sign.
func lower(s string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			return r
		}
		return unicode.ToLower(r)
	}, s)
}

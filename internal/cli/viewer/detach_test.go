package viewer

import "testing"

func TestDetachKey(t *testing.T) {
	for _, c := range []struct {
		input, keys    string
		leave, pressed bool
	}{
		{input: "ab\x1b[A", keys: "ab\x1b[A"},
		{input: "a\x1d", keys: "a", pressed: true},
		{input: "a\x1d\x1db", keys: "a\x1db"},
		{input: "a\x1db", keys: "a", leave: true, pressed: true},
		{input: "\x1b[93;5u", pressed: true},
		{input: "\x1b[27;5;93~\x1b[27;5;93~", keys: "\x1b[27;5;93~"},
	} {
		var key detachKey
		if keys, leave := key.scan([]byte(c.input)); string(keys) != c.keys || leave != c.leave || key.pressed != c.pressed {
			t.Errorf("%q gives %q, leave %v, pressed %v", c.input, keys, leave, key.pressed)
		}
	}
}

package viewer

import "bytes"

// detachCodes are what Ctrl-] sends: plainly, under the kitty keyboard protocol (also with
// Caps Lock or Num Lock on), and under xterm's modifyOtherKeys. It is telnet's escape,
// and unlike Ctrl-\ or Ctrl-Z it does no harm when it is pressed in the wrong window.
var detachCodes = []string{"\x1d", "\x1b[93;5u", "\x1b[93;69u", "\x1b[93;133u", "\x1b[27;5;93~"}

// A detachKey watches input for Ctrl-]. Pressed twice in a row, it goes to the session once.
type detachKey struct{ pressed bool }

// scan returns the input that is for the session, and whether something else followed a single press.
func (k *detachKey) scan(input []byte) (keys []byte, leave bool) {
	for len(input) > 0 {
		n := detachCodeAt(input)
		switch {
		case n == 0 && k.pressed:
			return keys, true
		case n == 0:
			n, keys = 1, append(keys, input[0])
		case k.pressed:
			k.pressed, keys = false, append(keys, input[:n]...)
		default:
			k.pressed = true
		}
		input = input[n:]
	}
	return keys, false
}

func detachCodeAt(input []byte) int {
	for _, code := range detachCodes {
		if bytes.HasPrefix(input, []byte(code)) {
			return len(code)
		}
	}
	return 0
}

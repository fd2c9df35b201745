package holder

import (
	"bytes"
	"testing"
)

// filtered feeds input in pieces of one size, and then lets the gap pass.
func filtered(f *inputFilter, input string, size int) (keys string, typing bool) {
	for rest := []byte(input); ; {
		piece := rest[:min(size, len(rest))]
		rest = rest[len(piece):]
		passed, typed := f.pass(piece)
		keys, typing = keys+string(passed), typing || typed
		if len(piece) == 0 {
			return keys, typing
		}
	}
}

func TestFilter(t *testing.T) {
	type result struct {
		keys   string
		typing bool
	}
	cases := map[string]result{"a\x1b[5;7Rb\x1b[?62cc": {"abc", true}}
	for _, reply := range []string{
		"\x1b[12;40R", "\x1b[1;1R", "\x1b[?12;40;1R", "\x1b[?62;22c", "\x1b[>1;10;0c", "\x1b[0n", "\x1b[?997;1n",
		"\x1b[?2026;2$y", "\x1b[4;2$y", "\x1b[8;40;120t", "\x1b[?0u", "\x1b[>4;2m", "\x1b[?1;0;256S",
		"\x1b]11;rgb:0000/0000/0000\a", "\x1b]10;rgb:f/f/f\x1b\\", "\x1b]52;c;aGk=\a",
		"\x1bP>|XTerm(380)\x1b\\", "\x1bP1$r0m\x1b\\", "\x1b_Gi=1;OK\x1b\\",
	} {
		cases[reply] = result{}
	}
	for _, pointing := range []string{"\x1b[I", "\x1b[O", "\x1b[<0;3;4M", "\x1b[<35;3;4m", "\x1b[M \xff!"} {
		cases[pointing] = result{pointing, false}
	}
	for _, key := range []string{
		"héllo\r", "\x03", "\x1b", "\x1b\x1b", "\x1b[A", "\x1bOR", "\x1b[1;2R", "\x1b[1;5C", "\x1b[15~", "\x1b[97;5u", "\x1b[c",
		"\x1b]", "\x1bP", "\x1b_", "\x1b[", "\x1bPut", "\x1b]1\r",
		pasteStart + "a\x1b[5;7R\x1b]2;t\a" + pasteEnd,
	} {
		cases[key] = result{key, true}
	}
	cases[pasteStart+pasteEnd+"\x1b[0n"] = result{pasteStart + pasteEnd, true}
	for input, want := range cases {
		for _, size := range []int{1, 3, len(input)} {
			if keys, typing := filtered(&inputFilter{}, input, size); (result{keys, typing}) != want {
				t.Errorf("%q in pieces of %d gives %q, typing %v; want %q, %v", input, size, keys, typing, want.keys, want.typing)
			}
		}
	}
}

func TestShiftF3IsAReplyOnlyAfterAQuery(t *testing.T) {
	if keys, _ := filtered(&inputFilter{cursorQueries: 1}, "\x1b[1;2R\x1b[1;2R", 99); keys != "\x1b[1;2R" {
		t.Errorf("got %q, want one of the two", keys)
	}
}

func FuzzFilter(f *testing.F) {
	f.Add("a\x1b[5;7R\x1b]11;x\x1b\\\x1b[200~\x1b[0n\x1b[201~\x1b[M", uint8(2))
	f.Fuzz(func(t *testing.T, input string, size uint8) {
		whole, _ := filtered(&inputFilter{}, input, len(input))
		if split, _ := filtered(&inputFilter{}, input, int(size)+1); split != whole {
			t.Errorf("whole it gives %q, but split %q", whole, split)
		}
		if !bytes.ContainsRune([]byte(input), escape) && whole != input {
			t.Errorf("plain text became %q", whole)
		}
	})
}

package stdio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

const (
	// maxMessage leaves room for the longest command, 2 MB, even if JSON spells each byte as \u0001.
	maxMessage = 16 << 20
	// maxOutline is far more than the members beside "params" take.
	maxOutline = 4 << 10
	readBuffer = 64 << 10
)

// A message is one line from the client.
type message struct {
	text    []byte // of one that is too long, only its outline
	tooLong bool
}

// readMessage returns the next line that is not blank. It never holds more than maxMessage bytes of it.
func readMessage(r *bufio.Reader) (message, error) {
	var (
		pieces [][]byte
		size   int
		rest   outline
	)
	for {
		piece, err := r.ReadSlice('\n')
		size += len(piece)
		if size <= maxMessage {
			pieces = append(pieces, bytes.Clone(piece))
		} else {
			rest.add(append(pieces, piece)...)
			pieces = nil
		}

		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && !errors.Is(err, io.EOF):
			return message{}, err
		case size > maxMessage:
			return message{text: rest.text, tooLong: true}, nil
		}
		text := bytes.TrimSpace(bytes.Join(pieces, nil))
		if len(text) > 0 {
			return message{text: text}, nil
		}
		if err != nil {
			return message{}, err
		}
		pieces, size = nil, 0
	}
}

// An outline is a JSON object with whatever is nested in it emptied, as in {"params":{},"id":7}.
// It gives the id of a message that is too long to keep, which many clients put last.
type outline struct {
	text            []byte
	depth           int
	quoted, escaped bool
}

func (o *outline) add(pieces ...[]byte) {
	for _, piece := range pieces {
		for _, b := range piece {
			before := o.depth
			switch {
			case o.escaped:
				o.escaped = false
			case o.quoted:
				o.quoted, o.escaped = b != '"', b == '\\'
			case b == '"':
				o.quoted = true
			case b == '{' || b == '[':
				o.depth++
			case b == '}' || b == ']':
				o.depth--
			}
			if min(before, o.depth) <= 1 && len(o.text) < maxOutline {
				o.text = append(o.text, b)
			}
		}
	}
}

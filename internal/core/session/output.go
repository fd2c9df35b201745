package session

import (
	"context"
	"strings"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/text/transcript"
)

// An output is a command's text at one moment.
type output struct {
	*transcript.Text
	live    terminal.Live // all Settled once the command is done
	command ledger.Record // zero for one of the user's
	line    string        // the text of one of the user's
}

// output opens what a command has printed so far. The caller closes it.
func (s *session) output(ctx context.Context, command ledger.Record, st terminal.Status) (output, error) {
	text, live, err := s.monitor.Transcript(ctx, command, st)
	return output{Text: text, live: live, command: command}, err
}

// commandText returns the text of o's command where masking needs it: no hook may have told of the variables that it prints.
func (s *session) commandText(o output) string {
	if o.command.Remote || o.command.Marked {
		return s.book.Text(o.command)
	}
	return o.line
}

// beforePrompt returns the length of an interrupted command's own output, which
// its shell's prompt follows. onlyPrompt is false if more lines have come since.
func (o output) beforePrompt(prompt string) (length int64, onlyPrompt bool) {
	const reach = 64 << 10
	length, interrupted := max(o.Size()-reach, 0), false
	for line := range strings.Lines(o.Slice(length, o.Size())) {
		last := length+int64(len(line)) == o.Size()
		if last || interrupted && prompt != "" && strings.HasPrefix(line, prompt) {
			return length, last
		}
		length, interrupted = length+int64(len(line)), interrupted || strings.Contains(line, "^C")
	}
	return length, true
}

// lastLine returns the unfinished line that the text ends with, if any.
func (o output) lastLine() string {
	const reach = 1024
	tail := o.Slice(max(o.Size()-reach, 0), o.Size())
	return strings.ToValidUTF8(tail[strings.LastIndexByte(tail, '\n')+1:], "")
}

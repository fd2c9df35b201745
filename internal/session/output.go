package session

import (
	"context"
	"regexp"
	"strings"

	"termbridge/internal/shell"
	"termbridge/internal/terminal"
	"termbridge/internal/transcript"
)

// An output is a command's text at one moment.
type output struct {
	*transcript.Text
	live terminal.Live // all Settled once the command is done
}

// output opens what a command has printed so far. The caller closes it.
func (s *session) output(ctx context.Context, rec record, st terminal.Status) (output, error) {
	var o output
	var err error
	current := st.Shell.Command.Token == rec.Token && !st.Closed
	// A stream's transcript is complete when the end is reported; a pane's text must be fetched.
	if current && (rec.open() || s.Hook.Nonce == "") {
		if o.live, err = s.term.Output(ctx); err != nil {
			return o, err
		}
	}
	if current && rec.open() {
		o.Text, err = transcript.OpenLive(s.Dir, rec.ID, o.live.Settled, o.live.Text)
		if o.live.Text != "" || err != nil {
			return o, err
		}
		o.Close() // it may have ended just now, with the rest in its transcript
	}
	if o.Text, err = transcript.Open(s.Dir, rec.ID); err != nil {
		return o, err
	}
	if rec.Asked {
		const reach = 4096
		from := max(o.Size()-reach, 0)
		tail := o.Slice(from, o.Size())
		if at := shell.EndLineIn(tail, rec.Token); at >= 0 {
			o.Close()
			o.Text, err = transcript.OpenLive(s.Dir, rec.ID, from+int64(strings.LastIndexByte(tail[:at], '\n')+1), "")
		}
	}
	if err == nil {
		o.live = terminal.Live{Settled: o.Size()}
	}
	return o, err
}

// lastLine returns the unfinished line that the text ends with, if any.
func (o output) lastLine() string {
	const reach = 1024
	tail := o.Slice(max(o.Size()-reach, 0), o.Size())
	return strings.ToValidUTF8(tail[strings.LastIndexByte(tail, '\n')+1:], "")
}

// search looks for a match from an offset on, and returns where the next search can start.
func (o output) search(re *regexp.Regexp, from int64) (matched bool, next int64) {
	const chunk, overlap = 256 << 10, 4 << 10 // a match may span lines, up to the overlap
	for from < o.Size() {
		to := min(from+chunk, o.Size())
		if re.MatchString(o.Slice(from, to)) {
			return true, from
		}
		if to > o.live.Settled {
			to = o.live.Settled // what is live may change, and is searched again
		}
		if to-from <= 2*overlap {
			if from+chunk < o.Size() && re.MatchString(o.Slice(from, o.Size())) {
				return true, from
			}
			break
		}
		// The next search starts at a line, so that ^ means what it should.
		from = to - overlap + int64(strings.IndexByte(o.Slice(to-overlap, to), '\n')+1)
	}
	return false, from
}

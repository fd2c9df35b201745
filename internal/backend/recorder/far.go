package recorder

import (
	"bytes"
	"time"

	"termbridge/internal/shell"
)

// A far hook's reports come in a pane's bytes, between the agent's commands too, when nothing is rendered.
// They give the far shell's state and the user's commands there. The agent's own are followed by their marks.

// maxFarReport is as much of an OSC as a screen keeps.
const maxFarReport = 8 << 10

// takeFarReports finds them in the next bytes of the tap or the pipe.
func (r *Recorder) takeFarReports(p []byte, now time.Time) {
	const start = "\x1b]"
	if len(r.partialOSC) > 0 {
		p, r.partialOSC = append(r.partialOSC, p...), nil
	}
	for {
		at := bytes.Index(p, []byte(start))
		if at < 0 {
			if bytes.HasSuffix(p, []byte{start[0]}) {
				r.partialOSC = []byte{start[0]}
			}
			return
		}
		payload := p[at+len(start):]
		end := bytes.IndexAny(payload, "\a\x1b")
		if end < 0 {
			r.partialOSC = bytes.Clone(p[at:min(len(p), at+maxFarReport)])
			return
		}
		if report, ok := r.opts.Hook.ParseFar(string(payload[:end])); ok && report.Event != shell.EventUser {
			r.opts.Store.KeepFar(report, now)
			r.state.Apply(report, now)
		}
		p = payload[end:]
	}
}

// forgetFar is for when the far hook's reports may have been missed.
func (r *Recorder) forgetFar() { r.state.Far, r.partialOSC = shell.Far{}, nil }

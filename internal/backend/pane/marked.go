package pane

import (
	"context"
	"slices"
	"strings"
	"time"

	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// The pane's text is searched for a Marked command's marks this often, less so the
// longer it is since the last key.
const (
	minMarkGap = 30 * time.Millisecond
	maxMarkGap = time.Second
)

func (p *pane) marksDue(j journal) bool {
	if reports, _ := p.folder.newReports(&j); len(reports) > 0 { // an error is met again in follow
		return true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	quiet := min(time.Since(j.Submitted), time.Since(p.typed))
	return time.Since(p.marksRead) >= min(max(quiet/4, minMarkGap), maxMarkGap)
}

// noticeEnd cuts the back-off short when a read for another purpose shows the end mark.
// Otherwise a caller could see the next prompt on the screen, and still be told "running".
func (p *pane) noticeEnd(s *snapshot) {
	var j journal
	p.folder.load(journalFile, &j)
	if j.awaitsMarks() && slices.ContainsFunc(s.lines[s.top:], func(line string) bool {
		m, ok := shell.OwnMark(line, j.Shell.Command.Token)
		return ok && m.End
	}) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.marksRead = time.Time{}
	}
}

// follow returns the present state, reading the pane if a Marked command is under way.
// The caller holds the lock.
//
// A hook may be reporting too, from an old bash or from around a nested shell. Its
// prompt comes after the marks, though it reaches us before the terminal has drawn them.
func (p *pane) follow(ctx context.Context) (journal, error) {
	stored, err := p.folder.journal()
	if err != nil || !stored.awaitsMarks() {
		return stored, err
	}
	cmd := stored.Shell.Command
	c := p.folder.capture(cmd.Command)
	began := time.Now()
	for pause := drawDelay; ; pause *= 2 {
		s, err := p.read(ctx)
		p.mu.Lock()
		p.marksRead = time.Now()
		p.mu.Unlock()
		if err != nil {
			return stored, err
		}
		j, found := stored, c.find(s)
		marked := found.start >= 0 || found.end >= 0
		rewound := marked && j.Overtaken != nil
		if rewound {
			j.Shell, j.Offset, j.Overtaken = j.Overtaken.Shell, j.Overtaken.Offset, nil
		}
		reports, err := p.folder.newReports(&j)
		if err != nil {
			return stored, err
		}
		prompt := closingPrompt(reports, cmd.Phase)
		stillDrawing := time.Since(j.Reported) < promptTimeout || rewound && time.Since(began) < promptTimeout
		if prompt < len(reports) && found.end < 0 && stillDrawing {
			if err := sleep(ctx, pause); err != nil {
				return stored, err
			}
			continue
		}
		j.apply(reports[:prompt])
		if marked || cmd.Phase == shell.Sent && p.outranMarks(j, c, s) {
			j.Shell.Apply(shell.Mark{Token: cmd.Token}.Report(), time.Now())
			j.Overtaken = nil
		} else if cmd.Phase == shell.Sent && len(reports) > 0 && j.Overtaken == nil {
			j.Overtaken = &checkpoint{Shell: stored.Shell, Offset: stored.Offset}
		}
		if found.end >= 0 {
			j.Shell.Apply(found.mark.Report(), time.Now())
		}
		j.apply(reports[prompt:])
		if j.Shell.Seq == stored.Shell.Seq && j.Offset == stored.Offset {
			return j, nil
		}
		return j, p.folder.storeJournal(j)
	}
}

// closingPrompt returns the index of the prompt that follows the command, or len(reports).
// One from before the hook reported the line's start belongs to an earlier line.
func closingPrompt(reports []shell.Report, phase shell.Phase) int {
	i := 0
	if phase == shell.Sent {
		i = max(0, slices.IndexFunc(reports, func(r shell.Report) bool { return r.Event == shell.EventStart }))
	}
	for i < len(reports) && reports[i].Event != shell.EventPrompt && reports[i].Event != shell.EventReady {
		i++
	}
	return i
}

// outranMarks reports whether a command has begun, though its mark was gone before any
// read: a flood, a clear or the alternate screen has taken it, and the typed line with it.
func (p *pane) outranMarks(j journal, c capture, s *snapshot) bool {
	if time.Since(j.Submitted) < startTimeout || c.Trail == nil ||
		slices.Equal(c.Trail.Lines, s.hashes[:max(s.filled-1, 0)]) ||
		slices.ContainsFunc(s.lines, func(line string) bool { return strings.Contains(line, " "+c.Token) }) {
		return false
	}
	// At a prompt, it is the user who has erased the line.
	front := tty.Inspect(p.tty, p.pid)
	return len(front.Job) == 0 || shell.Interactive(front.Job[0].Args) == "" || !front.Editing()
}

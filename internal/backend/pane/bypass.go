package pane

import (
	"context"
	"errors"
	"time"

	"termbridge/internal/backend/tap"
	"termbridge/internal/sys/tty"
)

const (
	// bypassQuiet is how long a running command must be silent before the pane is compared with the tap.
	bypassQuiet = 100 * time.Millisecond
	// The gap after a comparison that found nothing grows between these.
	minFruitlessGap, maxFruitlessGap = 2 * time.Second, time.Minute
)

// amend reads the pane for text that went round the tap, if it is worth a request now.
// A read that fails is no reason to withhold what the tap has.
func (p *pane) amend(ctx context.Context, j journal, c *capture, o tap.Output) (tap.Output, error) {
	seen := tap.Sighting{Bytes: o.Bytes}
	var ok bool
	if o.Complete {
		seen.Text, seen.Whole, ok = p.sightEnded(ctx, j, c)
	} else if o.Quiet >= bypassQuiet {
		ok = p.sightRunning(ctx, c, &seen)
	}
	if !ok {
		return o, ctx.Err()
	}
	amended, err := p.folder.helper().Amend(c.Token, seen)
	if errors.Is(err, tap.ErrGone) {
		return o, nil
	}
	if amended.Live != o.Live {
		p.compareSoon()
	}
	return amended, err
}

func (p *pane) sightEnded(ctx context.Context, j journal, c *capture) (text string, whole, ok bool) {
	s, f, err := p.awaitEndMark(ctx, j, &capture{Command: c.Command}, promptTimeout)
	if err != nil || f.end < 0 {
		return "", false, false
	}
	f.from = f.start + 1
	return upToMark(s, f), f.start >= 0, true
}

func (p *pane) compareSoon() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fruitless = 0
}

// comparisonDue reports whether a running command is worth a read of the pane now. With echo on,
// what the pane has in addition may be the person typing ahead, and is then only tentative.
func (p *pane) comparisonDue() (due, tentative bool) {
	front := tty.Inspect(p.tty, p.pid)
	unread, _ := tty.Unread(p.tty) // a closed pane fails the read as well
	p.mu.Lock()
	defer p.mu.Unlock()
	answered := p.typed.After(p.compared)
	tentative = !answered && (front.Modes == nil || front.Modes.Echo)
	if tentative {
		if front.Input == tty.Working || unread > 0 || time.Since(p.compared) < p.fruitless {
			return false, true
		}
		// A write to any terminal's /dev/tty may count as a bypass, so such a job is read less and less often.
		p.fruitless = min(max(4*p.fruitless, minFruitlessGap), maxFruitlessGap)
	}
	p.compared = time.Now()
	return true, tentative
}

// sightRunning looks for a question that was put to /dev/tty, or for the echo of an answer.
func (p *pane) sightRunning(ctx context.Context, c *capture, seen *tap.Sighting) bool {
	due, tentative := p.comparisonDue()
	if !due {
		return false
	}
	seen.Tentative = tentative
	s, err := p.read(ctx)
	if err != nil {
		return false
	}
	f := (&capture{Command: c.Command}).find(s)
	if f.end >= 0 {
		return false // the last look will do
	}
	if p.raw() {
		alternate, err := p.showsAlternate(ctx, s)
		if alternate || err != nil {
			return err == nil // it draws on /dev/tty, and none of that is output
		}
	}
	seen.Text, seen.Whole = s.liveText(f.start+1), f.start >= 0
	return true
}

package session

import (
	"context"
	"slices"

	"termbridge/internal/core/decide"
	"termbridge/internal/sys/tty"
	"termbridge/internal/text/lazy"
)

// A shell announces the end of a background job at its prompt, which is in no command's output.
// So we keep track of the agent's jobs, and the next result says what became of them.

// background is what the agent knows of its jobs in one shell.
type background struct {
	shell int // its pid
	jobs  []tty.Job
	// expected is set from a command that may start some, until that has ended.
	expected bool
}

var startsJob = lazy.MustCompile(`(?:^|[^&>|<])&(?:[^&>]|$)|\bbg\b`)

func (s *session) expectJobs(o decide.Observation, command string) {
	if o.Occupant != decide.Remote && startsJob.MatchString(command) {
		s.remember(func(t *knowledge) {
			if t.background.shell != o.PID() {
				t.background = background{shell: o.PID()}
			}
			t.background.expected = true
		})
	}
}

// mentionJobs adds the jobs that have stopped or ended since the last result.
func (s *session) mentionJobs(ctx context.Context, r *Result) {
	known := s.agentKnows().background
	if r.State == "" || r.State == Closed || len(known.jobs) == 0 && !known.expected {
		return
	}
	front, err := s.monitor.Front(ctx)
	if err != nil {
		return // the next result will tell
	}
	now := s.monitor.System.Jobs(front.Device, known.shell)
	var kept []tty.Job
	for _, job := range known.jobs {
		at := slices.IndexFunc(now, func(j tty.Job) bool { return j.Group == job.Group })
		switch {
		case at >= 0 && now[at].Stopped && !job.Stopped:
			r.hint("Background job %d (%s) has stopped; fg resumes it.", job.Group, now[at].Name)
			fallthrough
		case at >= 0:
			kept = append(kept, now[at])
		case len(front.Job) == 0 || front.Job[0].PID != job.Group: // or it was brought to the front
			r.hint("Background job %d (%s) has ended.", job.Group, job.Name)
		}
	}
	for _, job := range now {
		if known.expected && !slices.Contains(kept, job) {
			job.Stopped = false // if it is, that is news for the next result
			kept = append(kept, job)
		}
	}
	s.remember(func(t *knowledge) {
		t.background.jobs, t.background.expected = kept, known.expected && (r.State == Running || r.State == Waiting)
	})
}

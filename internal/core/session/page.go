package session

import (
	"context"
	"errors"
	"fmt"

	"termbridge/internal/core/terminal"
	"termbridge/internal/text/excerpt"
	"termbridge/internal/text/transcript"
)

// Page returns lines of a command's output: of the agent's last command when id is nil.
func (m *Manager) Page(ctx context.Context, name string, id *int, q excerpt.Query) (Result, error) {
	if q.Limit < 0 || q.Column < 0 {
		return Result{}, errors.New("limit and column cannot be negative; for the last lines, give a negative offset")
	}
	return m.withOutput(ctx, name, id, func(s *session, r *Result, o output) error {
		r.Lines = o.Count()
		searching, cancel := context.WithTimeout(ctx, min(searchLimit, m.opts.MaxWait))
		defer cancel()
		e := m.cutter(r.room(), s.commandText(o)).Page(searching, o.Text, r.Lines, q)
		r.show(e)
		switch {
		case e.Stopped:
			r.hint("The search ran out of time. Use a simpler regex, or go on with offset=%d.", e.Next)
		case e.Column > 0:
			r.hint("Line %d goes on: use offset=%d column=%d.", e.Next, e.Next, e.Column)
		case q.Search != nil && e.Omitted == excerpt.CountLimit:
			r.hint("At least that many more match. For more, use offset=%d.", e.Next)
		case e.Omitted > 0:
			r.hint("For more, use offset=%d.", e.Next)
		case q.Search != nil && e.Text == "":
			r.hint("No line matches.")
		}
		if first, last, ok := o.Dropped(); ok {
			r.hint("Lines %d to %d were not kept: a command keeps 32 MiB.", first+1, last+1)
		}
		s.hintLoss(r, o)
		return ctx.Err()
	})
}

func (m *Manager) withOutput(ctx context.Context, name string, id *int, use func(*session, *Result, output) error) (Result, error) {
	r, err := m.do(ctx, name, toFollow, Wait{}, func(ctx context.Context, c *call) (Result, error) {
		st, command, err := c.current(ctx)
		if err != nil {
			return Result{}, err
		}
		if id != nil && (*id != command.ID || *id == 0) {
			l, err := c.book.Update(st.Shell, nil)
			if err != nil {
				return Result{}, err
			}
			var found bool
			command, found = c.book.LookUp(l, *id)
			if !found {
				return c.withUserOutput(ctx, *id, use)
			}
		}
		if command.ID == 0 {
			return Result{}, errors.New("you have run no command in this session; list_commands gives the ids of the user's")
		} else if !m.allows(command) {
			return Result{}, errNotOurs
		}
		o, err := c.output(ctx, command, st)
		if err != nil {
			return Result{}, err
		}
		defer o.Close()
		r := c.describe(command, st)
		if r.State == Rejected {
			r.State, r.Hint = Idle, "That command never ran."
		}
		if o.Size() == 0 && transcript.Pruned(c.Dir, command.ID) {
			r.hint("Its output is no longer kept: a session keeps 128 MiB.")
		}
		err = use(c.session, &r, o)
		return r, err
	})
	if errors.Is(err, terminal.ErrNotFound) && id != nil {
		err = fmt.Errorf("there is no command_id %d: %w", *id, err)
	}
	return r, err
}

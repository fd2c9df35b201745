package holder

import (
	"context"
	"os"

	"termbridge/internal/files/home"
	"termbridge/internal/sys/caller"
)

// A Caller knows which session, if any, a process runs in.
type Caller struct {
	process *caller.Caller
	named   string
}

// ThisCaller returns this process, which has that environment, as a Caller.
func ThisCaller(env []string) Caller { return CallerOf(os.Getpid(), env) }

// CallerOf returns the process with this pid and environment as a Caller.
func CallerOf(pid int, env []string) Caller {
	return Caller{process: caller.Of(pid), named: environment(env).get(SessionVariable)}
}

// In reports whether the caller is part of what has the session's keyboard. For an agent's
// session the environment is proof enough, since another costs nobody anything.
func (c Caller) In(session Info) bool {
	named := c.Names(session.Name)
	return named && session.ForAgent || c.process.In(caller.Terminal{Device: session.Device, PID: session.Shell, Named: named})
}

// Under reports whether the caller descends from the job in front in a session, whatever its environment says.
func (c Caller) Under(session Info) bool {
	return c.process.In(caller.Terminal{Device: session.Device, PID: session.Shell})
}

// Names reports whether the caller's environment says that it runs in a session of that name.
func (c Caller) Names(session string) bool { return c.named == session }

// Device returns the path of the caller's terminal, or "".
func (c Caller) Device() string { return c.process.Device() }

// On reports whether the session's terminal is the caller's own, with nothing such as screen between them.
func (c Caller) On(session Info) bool {
	if session.Device == "" {
		return c.In(session)
	}
	return session.Device == c.Device()
}

// Above returns the sessions that the caller descends from. It asks no other session's holder.
func (c Caller) Above(ctx context.Context, dirs home.Dirs) (sessions []Info) {
	for _, f := range folders(dirs) {
		if !c.Names(f.name()) && !c.process.Below(f.holderPID()) {
			continue
		}
		if client, err := Connect(ctx, dirs, f.name()); err == nil {
			sessions = append(sessions, client.Session())
			client.Release()
		}
	}
	return sessions
}

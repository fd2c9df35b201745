package holder

import (
	"errors"
	"os"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/backend/tap"
	"termbridge/internal/shell"
	"termbridge/internal/sys/daemon"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/sys/tty"
)

// A pane is the holder's side of a shell that runs in another program's terminal. The holder is dispensable
// there: if it ends, the shell goes on, and the next one starts from a checkpoint and the hook's reports.
// Its fields are under the session's lock.
type pane struct {
	*session
	spec tap.Spec
	// inServer is set when the holder runs inside a server. It then has no tap or pipe, which last as long as their process.
	inServer bool
	tap      *tap.Tap
	pipe     *tap.Pipe
	// tapFailed keeps a tap that cannot be made from being tried at each command.
	tapFailed bool

	offset  int64 // how much of the report file has been read
	watcher *fsnotify.Watcher
	stop    chan struct{}
	quit    func()
}

const (
	// reportPoll is how often the report file is read where the system will not tell of changes.
	reportPoll = 20 * time.Millisecond
	// deletionTime lets whoever is deleting the pane's folder finish, before it is made again.
	deletionTime = 50 * time.Millisecond
)

// openPane claims a pane's folder, and takes up what the last holder left there.
func openPane(spec tap.Spec, inServer bool) (*pane, error) {
	cols, rows, _ := tty.Size(spec.TTY) // a session has a default for no size
	s := newSession(Spec{Size: ptyproc.Size{Cols: cols, Rows: rows}}, folder(spec.Dir))
	p := &pane{session: s, spec: spec, inServer: inServer, stop: make(chan struct{})}
	p.quit = sync.OnceFunc(func() { close(p.stop) })
	s.pane, s.info.Device, s.info.Shell = p, spec.TTY, spec.PID
	s.startRecorder(recorder.Options{Hook: shell.Hook{Dir: spec.Dir}, Drawn: func(drawn []byte) { s.broadcast(kindPrinted, drawn) }})
	if err := s.claim(); err != nil {
		return nil, err
	}
	p.watcher, _ = fsnotify.NewWatcher() // without one, the file is polled
	tapLost := !tap.TakeOver(spec)
	s.Record(func(*recorder.Recorder, time.Time) {
		p.watchReports()
		p.resume(tapLost)
	})
	return p, nil
}

// run serves the pane until that has ended, or the holder is told to stop.
func (p *pane) run(stop <-chan os.Signal) {
	p.startAccepting()
	var changes <-chan fsnotify.Event
	var failures <-chan error
	var poll, deleted <-chan time.Time
	if p.watcher != nil {
		changes, failures = p.watcher.Events, p.watcher.Errors
		defer func() { _ = p.watcher.Close() }() // it only reads
	} else {
		poll = time.Tick(reportPoll)
	}
	for life, wanted := time.Tick(lifeCheck), true; wanted; {
		select {
		case change := <-changes:
			if p.CatchUp(); !change.Has(fsnotify.Write) {
				deleted = time.After(deletionTime)
			}
		case <-failures:
			p.CatchUp()
		case <-poll:
			p.CatchUp()
		case <-deleted:
			wanted = p.wanted()
		case <-life:
			wanted = p.wanted()
		case <-stop:
			wanted = false
		case <-p.stop:
			wanted = false
		}
	}
	p.Record(func(*recorder.Recorder, time.Time) {
		p.readReports()
		p.storeCheckpoint()
	})
	p.end(nil)
	if shown := p.signals.tab; shown != nil { // nothing changes it once the session has ended
		shown.Close()
	}
	p.serving.Wait()
	for conn := range p.conns {
		_ = conn.Close() // a server's process lives on
	}
}

// wanted reports whether the pane is still there, and this its holder.
func (p *pane) wanted() bool {
	if p.spec.PID > 0 && (!daemon.Alive(p.spec.PID) || tty.ReadModes(p.spec.TTY) == nil) {
		p.info.Hook.ForgetHistory()
		return false
	}
	p.maintain()
	p.CatchUp()
	return p.folder.recordedPID() == p.info.Holder
}

// CatchUp implements tap.Session.
func (p *pane) CatchUp() {
	p.Record(func(*recorder.Recorder, time.Time) { p.readReports() })
}

// Resize implements tap.Session.
func (p *pane) Resize(cols, rows int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.resize(cols, rows)
}

func (p *pane) resize(cols, rows int) {
	if size := clampSize(ptyproc.Size{Cols: cols, Rows: rows}); size != p.size && size.Rows > 0 {
		p.setSize(size)
	}
}

// restore makes the pane's own files again, after its folder was deleted.
func (p *pane) restore() {
	p.watchReports()
	if p.tap != nil {
		p.tap.Restore()
	}
	p.recorder.ReportsLost(time.Now())
	p.storeCheckpoint()
}

func (p *pane) status() PaneStatus {
	r := p.recorder
	checkpoint, _ := r.Checkpoint()
	st := PaneStatus{Wanted: r.Wanted(), Submitted: checkpoint.Submitted, Streaming: r.Streaming(), Bypassed: r.Suspicious()}
	if p.tap != nil {
		st.StandbyPID, st.NoticesBypass = p.tap.StandbyPID(), p.tap.NoticesBypass()
	}
	return st
}

func (p *pane) answer(k kind, body []byte) (any, error) {
	switch k {
	case kindPrepare:
		return withRecorder(p, body, p.prepare)
	case kindExpect:
		return withRecorder(p, body, p.expect)
	case kindDrop:
		return withRecorder(p, body, func(cmd shell.Command, _ time.Time) bool {
			p.recorder.Drop(cmd)
			return p.storeCheckpoint()
		})
	case kindEcho:
		return withRecorder(p, body, func(keys string, now time.Time) bool {
			p.recorder.Echo(keys, now)
			return true
		})
	case kindReading:
		return withRecorder(p, body, p.recorder.Read)
	}
	return nil, errors.New("the pane's holder cannot do that")
}

// withRecorder decodes a request and handles it under the session's lock.
func withRecorder[Request, Reply any](p *pane, body []byte, handle func(Request, time.Time) Reply) (any, error) {
	return withRequest(body, func(request Request) (reply Reply, _ error) {
		p.Record(func(_ *recorder.Recorder, now time.Time) { reply = handle(request, now) })
		return reply, nil
	})
}

// A Piping says whether a pane's terminal is to be asked to pipe.
type Piping string

// The answers to kindPrepare. Without one, the holder has no pipe.
const (
	PipeOpen   Piping = "open"
	PipeClosed Piping = "closed"
)

func (p *pane) prepare(struct{}, time.Time) Piping {
	if p.pipe == nil && !p.inServer {
		p.pipe, _ = tap.OpenPipe(p.spec, p) // without one, the command is tapped
	}
	switch {
	case p.pipe == nil:
		return ""
	case p.pipe.Keep():
		return PipeOpen
	}
	return PipeClosed
}

// expect chooses the source of a command that is about to be typed, and reports whether the pane is to be read first.
func (p *pane) expect(request expectRequest, now time.Time) (readFirst bool) {
	r, cmd := p.recorder, request.Command
	if cols, rows, ok := tty.Size(p.spec.TTY); ok {
		p.resize(cols, rows)
	}
	r.Submit(cmd, now)
	source, exact := recorder.Pipe, true
	if request.Piped && p.pipe != nil {
		if !p.pipe.Keep() {
			p.pipe.Expect()
		}
	} else {
		source, exact = p.offerTap(cmd)
	}
	exact = exact && !cmd.Marked
	r.Expect(source, exact)
	p.compactReports()
	p.storeCheckpoint()
	return !exact && r.WantsTextBefore()
}

// offerTap reports whether the hook will be asked to point the shell at the tap. Even if not, the
// command's output comes through the tap when it runs inside a tapped program, such as ssh.
func (p *pane) offerTap(cmd shell.Command) (_ recorder.Source, offered bool) {
	plan, suitable := tap.PlanFor(p.info.Hook, p.recorder.State().Kind, cmd)
	if p.tap != nil && p.tap.Closed() {
		p.tap = nil
	}
	if suitable && p.tap == nil && !p.inServer && !p.tapFailed {
		var err error
		p.tap, err = tap.Open(p.spec, p)
		p.tapFailed = err != nil
	}
	if p.tap == nil {
		return recorder.PaneText, false
	}
	return recorder.Tap, suitable && p.tap.Offer(plan) == nil
}

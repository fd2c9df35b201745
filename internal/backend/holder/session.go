package holder

import (
	"cmp"
	"net"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/guard/mask"
	"termbridge/internal/shell"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/text/screen"
	"termbridge/internal/text/transcript"
)

const (
	defaultIdle = 24 * time.Hour
	// idleCheck is how often a holder asks itself whether anyone still needs it.
	idleCheck = time.Minute
	// lifeCheck is how often it looks whether its folder, and its pane, are still there.
	lifeCheck = 2 * time.Second
)

var defaultSize = ptyproc.Size{Cols: 120, Rows: 40}

// A session is the holder's side of one shell: in a pty of its own (pty.go), or in a pane (pane.go).
type session struct {
	info   Info
	spec   Spec
	folder folder
	// A pty session has a console and a keyboard, and any other has a pane.
	console  ptyproc.Console
	keyboard *keyboard
	pane     *pane

	killing sync.Mutex     // held while jobs are being ended, which the holder must outlive
	serving sync.WaitGroup // the goroutines that write to connections
	ended   chan struct{}  // closed once final is set
	final   status
	capped  sync.Map // the names of the files that are being kept within their limit

	snapshotSent     chan struct{} // closed once a viewer has its first snapshot
	noteSnapshotSent func()

	mu          sync.Mutex
	lock        *flock.Flock
	listener    net.Listener
	recorder    *recorder.Recorder
	screen      *screen.Screen     // the recorder's
	transcript  *transcript.Writer // the last that it was given
	size        ptyproc.Size
	progress    progress
	freedAt     progress      // at the last time that memory was given back
	changed     chan struct{} // closed and replaced when progress changes
	timer       *time.Timer   // for the recorder's next Tick
	cmd         cmdRun
	signals     signalState
	conns       map[net.Conn]time.Duration // how long each may stall, once the session has ended
	killed      bool
	attachments []*attachment
	userKeys    uint64
	usedAt      time.Time // when anyone last typed
	neededAt    time.Time // when it last had a client or a job
}

func newSession(spec Spec, f folder) *session {
	now := time.Now()
	spec.Size, spec.Idle = cmp.Or(clampSize(spec.Size), defaultSize), cmp.Or(spec.Idle, defaultIdle)
	s := &session{
		info: Info{
			Name: f.name(), Hook: shell.Hook{Dir: string(f)},
			Born: now, ForAgent: spec.ForAgent, Holder: os.Getpid(), Notice: spec.Notice,
		},
		spec: spec, folder: f, size: spec.Size, usedAt: now, neededAt: now,
		ended: make(chan struct{}), changed: make(chan struct{}), conns: map[net.Conn]time.Duration{},
	}
	s.snapshotSent = make(chan struct{})
	s.noteSnapshotSent = sync.OnceFunc(func() { close(s.snapshotSent) })
	return s
}

func (s *session) startRecorder(opts recorder.Options) {
	opts.Store, opts.Output = store{s}, (&mask.Overdrawn{Dir: string(s.folder)}).Read
	s.recorder = recorder.New(s.size.Cols, s.size.Rows, opts)
	s.screen = s.recorder.Screen()
	s.timer = time.AfterFunc(time.Hour, func() { s.Record(func(*recorder.Recorder, time.Time) {}) })
	s.timer.Stop()
}

// A progress is what clients wait for a change of.
type progress struct {
	seq      uint64
	wanted   recorder.Request
	draining bool
	complete bool
}

// Record runs f on the recorder, unless the session has ended, and tells clients what has changed.
func (s *session) Record(f func(r *recorder.Recorder, now time.Time)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record(f)
}

// record changes the recorder and wakes those who wait. It needs s.mu.
func (s *session) record(f func(r *recorder.Recorder, now time.Time)) {
	if s.hasEnded() {
		return
	}
	r, now := s.recorder, time.Now()
	f(r, now)
	if next := r.Tick(now); next > 0 {
		s.timer.Reset(next)
	}
	before := s.progress
	s.progress = progress{r.State().Seq, r.Wanted(), r.Draining(), r.Complete()}
	if s.progress == before {
		return
	}
	close(s.changed)
	s.changed = make(chan struct{})
	s.updateSignal(false)
	if s.pane != nil {
		s.pane.noteProgress(before)
	}
}

// maintain runs at each lifeCheck. It restores the folder of a session that someone is using; any other is left to end.
// After a command it gives memory back, as there may be dozens of holders.
func (s *session) maintain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.conns) > 0 || !s.progress.complete {
		s.restore()
	}
	if s.progress.complete && s.progress != s.freedAt {
		s.freedAt = s.progress
		debug.FreeOSMemory()
	}
}

// end completes the transcripts, and tells every client that the holder is going.
func (s *session) end(exit *int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer.Stop()
	s.recorder.Close()
	s.final = s.status()
	s.final.Closed, s.final.Exit = true, exit
	s.releaseName()
	close(s.ended)
	for conn := range s.conns {
		s.dismiss(conn)
	}
}

// releaseName frees the session's name before anyone hears of the end, so that they can use it at once.
// From then on the folder may be another holder's.
func (s *session) releaseName() {
	if s.pane == nil && s.folder.recordedPID() == s.info.Holder { // a pane outlives its holder
		s.info.Hook.ForgetHistory()
		s.folder.recordEnding(ending{Version: protocolVersion, Born: s.info.Born, Status: s.final})
	}
	s.unclaim()
}

func (s *session) hasEnded() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

// status needs s.mu.
func (s *session) status() status {
	st := status{Shell: s.recorder.State(), UserKeys: s.userKeys, PrintedAt: s.recorder.PrintedAt(), ProgramStatus: s.recorder.ProgramStatus()}
	if s.pane != nil {
		st.Pane = s.pane.status()
		return st
	}
	modes := s.console.Modes()
	st.Editing, st.Unwatched = modes == nil || modes.Editing(), s.viewers() == 0
	return st
}

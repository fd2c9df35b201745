package session_test

import (
	"context"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"termbridge/internal/core/session"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
)

// A namedFake is one of several terminals, which says when it last printed and counts the reads of its text.
type namedFake struct {
	*fake
	id      string
	scraped bool // its bytes are not seen
	printed time.Time
	reads   atomic.Int32
	hangs   atomic.Bool
	ending  atomic.Bool // its job ends just after the next status
}

func (f *namedFake) Info() terminal.Info {
	info := f.fake.Info()
	info.ID, info.OwnsPTY = f.id, false
	return info
}

func (f *namedFake) Status(ctx context.Context, seen uint64, wait time.Duration) (terminal.Status, error) {
	if f.hangs.Load() {
		<-ctx.Done()
	}
	st, err := f.fake.Status(ctx, seen, wait)
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.scraped {
		st.PrintedAt = f.printed
	}
	if f.ending.Swap(false) {
		f.prompt(3)
	}
	return st, err
}

func (f *namedFake) Output(ctx context.Context) (terminal.Live, error) {
	f.reads.Add(1)
	return f.fake.Output(ctx)
}

func (f *namedFake) Screen(ctx context.Context) (terminal.Screen, error) {
	f.reads.Add(1)
	return f.fake.Screen(ctx)
}

// logs prints as the job, a second after whatever came before. A CR ends a line.
func (f *namedFake) logs(text string) {
	time.Sleep(time.Second)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.print(text)
	f.printed = time.Now()
}

type fleet struct {
	terminal.Backend
	t     *testing.T
	m     *session.Manager
	fakes map[string]*namedFake
}

func (b *fleet) Find(_ context.Context, id string) (terminal.Terminal, error) {
	if f := b.fakes[id]; f != nil {
		return f, nil
	}
	return nil, terminal.ErrNotFound
}

// startFleet leaves each command running in a session that has its first word for a name.
func startFleet(t *testing.T, setup fakeSetup, commands ...string) *fleet {
	b := &fleet{t: t, fakes: map[string]*namedFake{}}
	for _, command := range append(commands, "home") {
		f, _ := startFake(t, setup)
		id := strings.Fields(command)[0]
		b.fakes[id] = &namedFake{fake: f, id: id, printed: time.Now()}
	}
	b.m = session.New(b, session.Options{Dirs: home.Under(t.TempDir()), System: b.fakes["home"].fake})
	for _, command := range commands {
		run := session.Run{Session: strings.Fields(command)[0], Command: command, Wait: session.Wait{Timeout: new(time.Second)}}
		if r, err := b.m.Run(t.Context(), run); err != nil || r.Also != "" {
			t.Fatal(r, err)
		}
	}
	return b
}

func (b *fleet) await(name string, wait session.Wait) session.Result {
	b.t.Helper()
	r, err := b.m.Await(b.t.Context(), name, wait)
	if err != nil {
		b.t.Fatal(err)
	}
	return r
}

// wantAlso checks the news in the next result, and that the one after it has none.
func (b *fleet) wantAlso(want string) {
	b.t.Helper()
	if first, second := b.await("home", session.Wait{}).Also, b.await("home", session.Wait{}).Also; first != want || second != "" {
		b.t.Fatalf("also=%q and then %q, want %q once", first, second, want)
	}
}

func TestErrorsElsewhereAreToldOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := startFleet(t, fakeSetup{}, "api work 1h")
		api := b.fakes["api"]
		api.logs("GET / 200\rFound 0 errors.\r")
		b.wantAlso("")
		reads := api.reads.Load()
		if b.wantAlso(""); api.reads.Load() > reads+2 {
			t.Error("its output was read again, though it had printed nothing")
		}
		api.logs("ERROR: no db; PASSWORD=made-up-1\rERROR: again\rERROR: unfin")
		b.wantAlso("api running errors=2 (ERROR: no db, PASSWORD=[masked])")
		api.logs("ished\rGET / 200\r")
		b.wantAlso("api running errors=1 (ERROR: unfinished)")
		api.logs("ERROR: again\r")
		b.wantAlso("api running errors=1 (ERROR: again)")
		api.logs("ERROR: read in its own result\r")
		b.await("api", session.Wait{Timeout: new(time.Second)})
		b.wantAlso("")
	})
}

func TestQuestionsElsewhereAreToldOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := startFleet(t, fakeSetup{}, "db quiz 1h")
		db := b.fakes["db"]
		b.wantAlso("") // its own result told of the first
		db.userTypes("yes\r")
		db.logs("")
		b.wantAlso("") // it may only be reading for a moment
		time.Sleep(time.Second)
		b.wantAlso("db waiting reason=input")
		db.logs("half an answer")
		time.Sleep(time.Second)
		b.wantAlso("")
		db.userTypes("\r")
		b.wantAlso("db finished exit=0")
	})
}

func TestThePromptBehindAJobElsewhereIsNoQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := startFleet(t, fakeSetup{}, "api work 1h")
		b.fakes["api"].ending.Store(true)
		if also := b.await("home", session.Wait{}).Also; also != "" {
			t.Fatal(also)
		}
		b.wantAlso("api finished exit=3")
	})
}

func TestNewsAsksNothingOfAPaneThatIsScraped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := startFleet(t, fakeSetup{blind: true}, "api work 1m")
		api := b.fakes["api"]
		api.scraped = true
		reads := api.reads.Load()
		b.wantAlso("")
		time.Sleep(time.Minute)
		if b.wantAlso("api finished exit=0"); api.reads.Load() != reads {
			t.Error("the pane was read")
		}
	})
}

func TestASessionThatHangsDelaysOneResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := startFleet(t, fakeSetup{}, "api work 1h", "job work 5s")
		b.fakes["api"].hangs.Store(true)
		time.Sleep(5 * time.Second)
		began := time.Now()
		if b.wantAlso("job finished exit=0"); time.Since(began) > time.Second {
			t.Errorf("two results took %v", time.Since(began))
		}
		time.Sleep(time.Minute) // the look at it is given up
	})
}

func TestWaitOnAny(t *testing.T) {
	const prompt = 100 * time.Millisecond
	for name, c := range map[string]struct {
		until, logged, want string
		after               time.Duration
	}{
		"an end":                  {"", "compiled\r", "state=finished exit=0 seconds=20.00 session=tests", 17 * time.Second},
		"an error":                {"", "src/a.ts:1:1 - error TS2304: no name\r", "session=watcher", time.Second},
		"a match":                 {"ready", "ready\r", "matched=true", time.Second},
		"an error, awaiting text": {"ready", "ERROR: x\r", `also="watcher running errors=1`, 17 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := startFleet(t, fakeSetup{}, "tests work 20s", "api work 1h", "watcher work 1h")
				var wait session.Wait
				if c.until != "" {
					wait.Until = regexp.MustCompile(c.until)
				}
				go b.fakes["watcher"].logs(c.logged)
				began := time.Now()
				r := b.await("any", wait)
				if late := time.Since(began) - c.after; !strings.Contains(r.Status(), c.want) || late < 0 || late > prompt {
					t.Errorf("%v after the event: %v", late, r)
				}
				if r.Session == "watcher" && !strings.Contains(r.Text, strings.TrimSpace(c.logged)) {
					t.Errorf("the line is missing: %v", r)
				}
				if r = b.await("any", session.Wait{Timeout: new(time.Second), Until: wait.Until}); r.State != session.Running || r.Session != "" {
					t.Errorf("it was told again: %v", r)
				}
			})
		})
	}
}

func TestASessionNamedAnyWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := startFleet(t, fakeSetup{}, "any work 20s", "job work 5s")
		if r := b.await("any", session.Wait{}); r.Session != "any" || r.Also != "job finished exit=0" {
			t.Error(r)
		}
	})
}

package holder

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/shell"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/sys/tty"
)

func TestMain(m *testing.M) {
	// On Windows, go-winio keeps one goroutine for the life of the process.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/Microsoft/go-winio.ioCompletionProcessor"))
}

// Running sessions speak what is written here. Add to these tests; never change them.
func TestWireNumbers(t *testing.T) {
	got := []kind{
		kindHello, kindReply, kindError, kindEnded,
		kindStatus, kindFront, kindType, kindOutput, kindScreen, kindTail, kindKill, kindSummary, kindJoin,
		kindSnapshot, kindPrinted, kindSize, kindKeys,
	}
	if want := []kind{1, 2, 3, 4, 10, 11, 12, 13, 14, 15, 16, 17, 18, 30, 31, 32, 33}; !slices.Equal(got, want) {
		t.Errorf("the kinds are %v, want %v", got, want)
	}
	if got, want := string(jsonFrame(kindHello, hello{Version: 1})), "\x01\x00\x00\x00\x0d"+`{"version":1}`; got != want {
		t.Errorf("the first frame is %q, want %q", got, want)
	}
}

func TestWireFields(t *testing.T) {
	const when = `"2026-01-02T03:04:05Z"`
	const info = `"name":"a","hook":{"dir":"/d","nonce":"n"},"born":` + when + `,"agents":true,"holder":1,"shell":2,"device":"/t"`
	for text, message := range map[string]any{
		`{"version":1,"info":{` + info + `}}`: &hello{},
		`{"seen":1,"wait":2}`:                 &statusRequest{},
		`{"command":{"id":1,"token":"t","marked":true},"expires":` + when + `}`: &typeRequest{},
		`{"settled":1,"text":"t"}`: &live{},
		`{"rows":["r"],"alternate":true,"row":1,"column":2,"highlighted":[0],"repainted":true,"appCursor":true}`: &grid{},
		`{"readOnly":true,"size":{"cols":2,"rows":1},"owner":true}`:                                              &JoinOptions{},
		`{` + info + `,"cwd":"/","title":"t","viewers":1,"typed":` + when + `}`:                                  &Summary{},
		`{"job":[{"pid":1,"args":["a"]}],"modes":{"echo":true},"input":"reading","cwd":"/"}`:                     &tty.Front{},
		`{"editing":true,"closed":true,"exit":3,"unwatched":true,"typed":1,"shell":{"seq":1,"hook":"1.2","kind":"zsh",` +
			`"keys":true,"atPrompt":true,"prompts":1,"exit":0,"took":1,"cwd":"/",` +
			`"command":{"id":1,"token":"t","phase":"ended","started":` + when + `,"took":1,"exit":0}}}`: &status{},
	} {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(message); err != nil {
			t.Errorf("%s no longer takes its first form: %v", reflect.TypeOf(message), err)
		}
	}
}

func TestOversizedFrameIsRefusedUnread(t *testing.T) {
	_, _, err := readFrame(strings.NewReader("\x0c\xff\xff\xff\xff"))
	if err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("got error %v", err)
	}
}

// A keyLog is a console with no program, which keeps what it is sent.
type keyLog struct {
	ptyproc.Console
	input bytes.Buffer
}

func (r *keyLog) TryWrite(p []byte) int { n, _ := r.input.Write(p); return n }
func (*keyLog) Interrupts(byte) bool    { return false }
func (*keyLog) Resize(ptyproc.Size)     {}
func (*keyLog) Modes() *tty.Modes       { return nil }
func (*keyLog) Front() tty.Front        { return tty.Front{} }
func (*keyLog) HangUp()                 {}

// A script is a connection that sends fixed bytes, and keeps the answers.
type script struct {
	net.Conn
	from    io.Reader
	answers bytes.Buffer
}

func (s *script) Read(p []byte) (int, error)    { return s.from.Read(p) }
func (s *script) Write(p []byte) (int, error)   { return s.answers.Write(p) }
func (*script) SetReadDeadline(time.Time) error { return nil }
func (*script) Close() error                    { return nil }

// A killable console ends its session, as a shell's exit would.
type killable struct {
	*keyLog
	ended chan struct{}
}

func (k killable) Kill() { close(k.ended) }

// play serves one client's bytes, and returns the kinds of the answers and what was typed.
func play(t *testing.T, dir string, stream []byte) (answers []kind, typed string) {
	t.Helper()
	s, r := newPTYSession(Spec{}, folder(dir)), &keyLog{}
	s.console, s.keyboard = killable{r, s.ended}, newKeyboard(r)
	s.recorder.Restore(recorder.Checkpoint{Shell: shell.State{Seq: 1 << 50}}, true, false, time.Now()) // so that no request waits
	conn := &script{from: bytes.NewReader(stream)}
	s.serve(conn)
	for conn.answers.Len() > 0 {
		k, _, err := readFrame(&conn.answers)
		if err != nil {
			t.Fatalf("the holder sent a broken frame: %v", err)
		}
		answers = append(answers, k)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recorder.Close() // Windows does not delete an open file
	return answers, r.input.String()
}

var greeting = jsonFrame(kindHello, hello{Version: protocolVersion})

func TestNewerClient(t *testing.T) {
	answers, _ := play(t, t.TempDir(), slices.Concat(
		frame(kindHello, []byte(`{"version":9,"new":1}`)), frame(200, nil), frame(kindStatus, []byte(`{"new":1}`)), frame(kindTail, []byte(`"x"`)),
	))
	if want := []kind{kindHello, kindError, kindReply, kindError}; !slices.Equal(answers, want) {
		t.Errorf("the answers are %v, want %v", answers, want)
	}
}

func TestKeysTravelAsTheyAre(t *testing.T) {
	const keys, body = "\n\xff\"a\n", `{"expires":"2999-01-01T00:00:00Z"}` + "\n\n\xff\"a\n"
	sent := typeFrame(typeRequest{Keys: []byte(keys), Expires: time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC)})
	if want := frame(kindType, []byte(body)); !bytes.Equal(sent, want) {
		t.Errorf("the frame is %q, want %q", sent, want)
	}
	if _, typed := play(t, t.TempDir(), slices.Concat(greeting, sent)); typed != keys {
		t.Errorf("it typed %q, want %q", typed, keys)
	}
}

func TestReadOnlyViewerCannotType(t *testing.T) {
	typing := slices.Concat(frame(kindKeys, []byte("x")), typeFrame(typeRequest{Keys: []byte("y"), Expires: time.Now().Add(time.Hour)}))
	for readOnly, want := range map[bool]string{true: "", false: "x"} {
		if _, typed := play(t, t.TempDir(), slices.Concat(greeting, jsonFrame(kindJoin, JoinOptions{ReadOnly: readOnly}), typing)); typed != want {
			t.Errorf("with ReadOnly %v it typed %q, want %q", readOnly, typed, want)
		}
	}
}

func FuzzServe(f *testing.F) {
	f.Add(slices.Concat(jsonFrame(kindStatus, statusRequest{Wait: -1}), jsonFrame(kindTail, -5), jsonFrame(kindTail, 1<<62)))
	f.Add(slices.Concat(frame(kindFront, nil), frame(kindOutput, nil), frame(kindScreen, nil), frame(kindSummary, nil), frame(kindKill, nil)))
	f.Add(typeFrame(typeRequest{Keys: []byte("a"), Command: &shell.Command{ID: 1}, Expires: time.Unix(1<<33, 0)}))
	f.Add(slices.Concat(
		jsonFrame(kindJoin, JoinOptions{Size: ptyproc.Size{Cols: 1 << 40, Rows: 2}, Owner: true}),
		jsonFrame(kindSize, ptyproc.Size{Cols: -1, Rows: 9}), frame(kindKeys, []byte("a\x1b[1;2R\x1b]1")), frame(kindKeys, nil),
	))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, stream []byte) {
		if answers, _ := play(t, dir, slices.Concat(greeting, stream)); answers[0] != kindHello {
			t.Errorf("the first answer is %v", answers[0])
		}
	})
}

//go:build unix

package web

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"termbridge/internal/backend/holder"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/test/testenv"
)

// A person has a keyboard in the session "demo".
type person struct {
	*holder.Viewer
	home *testenv.Home
	t    *testing.T
}

func startSession(t *testing.T, h *testenv.Home) person {
	t.Helper()
	size := ptyproc.Size{Cols: 80, Rows: 24}
	client, err := holder.Start(t.Context(), holder.Spec{
		Dirs: h.Dirs, Name: "demo", Shell: testenv.Need(t, "bash"), Cwd: h.Dir, Size: size,
		Executable: testenv.Variant{Checked: true}.Binary(t), Env: append([]string{"LANG=" + testenv.Locale()}, h.Env...),
	})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Release()
	viewer, err := client.Join(t.Context(), holder.JoinOptions{Size: size})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(viewer.Close)
	p := person{viewer, h, t}
	t.Cleanup(func() {
		if t.Failed() { // it tells a page that is behind from a shell that is
			t.Logf("the terminal:\n%s", p.screen())
		}
	})
	p.await("$")
	return p
}

func (p person) enter(line string) { p.Type([]byte(line + "\r")) }

func (p person) screen() string {
	ctx := context.WithoutCancel(p.t.Context()) // a clean-up reads it too
	client, err := holder.Connect(ctx, p.home.Dirs, "demo")
	if err != nil {
		return err.Error()
	}
	defer client.Release()
	lines, err := client.Tail(ctx, 100)
	return fmt.Sprint(strings.Join(lines, "\n"), err)
}

func (p person) await(text string) {
	p.t.Helper()
	testenv.WaitFor(p.t, p.screen, text)
}

// A watcher is termbridge watch, and the address that it printed first.
type watcher struct {
	*url.URL
	process *os.Process
	stop    func()
}

func startWatch(t *testing.T, h *testenv.Home, args ...string) watcher {
	t.Helper()
	cmd := h.Command(append([]string{"watch"}, args...)...)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop := sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Process.Signal(syscall.SIGCONT)
		if err := cmd.Wait(); err != nil {
			t.Errorf("after Ctrl-C: %v", err)
		}
	})
	t.Cleanup(stop)
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	address, err := url.Parse(strings.TrimSpace(line))
	if err != nil || address.Hostname() != "127.0.0.1" {
		t.Fatalf("the first line is %q", line)
	}
	return watcher{address, cmd.Process, stop}
}

func fetch(t *testing.T, method, address, host, origin string) *http.Response {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	if req.Host = host; origin != "" {
		req.Header.Set("Origin", origin)
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func TestOnlyThePrintedAddressWorks(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	startSession(t, h)
	address := startWatch(t, h)
	own, query := "http://"+address.Host, "?"+address.RawQuery
	if other := startWatch(t, h, "demo"); other.RawQuery == address.RawQuery {
		t.Error("two servers have one token")
	}
	for _, path := range []string{"/", "/state", "/screen", "/history", "/commands"} {
		for _, c := range []struct {
			method, query, host, origin string
			want                        int
		}{
			{"GET", query, "", "", 200},
			{"GET", query, "", own, 200},
			{"GET", query, "localhost:" + address.Port(), "", 200},
			{"GET", "", "", "", 403},
			{"GET", "?token=", "", "", 403},
			{"GET", query[:len(query)-1], "", "", 403},
			{"GET", query, "elsewhere.example:" + address.Port(), "", 403},
			{"GET", query, "", "http://elsewhere.example", 403},
			{"GET", query, "", "http://127.0.0.1", 403},
			{"GET", query, "", "null", 403},
			{"POST", query, "", own, 405},
		} {
			res := fetch(t, c.method, own+path+c.query, c.host, c.origin)
			_ = res.Body.Close()
			if res.StatusCode != c.want || res.Header.Get("Content-Security-Policy") != policy || res.Header.Get("Referrer-Policy") != "no-referrer" {
				t.Errorf("%s %+v: got %s, %v", path, c, res.Status, res.Header)
			}
		}
	}
	res := fetch(t, "GET", own+"/output?key=demo.1&command=1", "", "")
	_ = res.Body.Close()
	if res.StatusCode != http.StatusForbidden {
		t.Errorf("output without the token: %s", res.Status)
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	refused := func(want string, args ...string) {
		t.Helper()
		if out, err := h.Command(append([]string{"watch"}, args...)...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("watch %q: %v, %s", args, err, out)
		}
	}
	refused("termbridge list", "absent")
	refused("not a session name", "../up")
	refused("another --port", "--port", startWatch(t, h).Port())
}

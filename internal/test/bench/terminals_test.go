//go:build unix

package bench

import (
	"bytes"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/creack/pty"

	"termbridge/internal/test/testenv"
)

// prompts are those of a test home.
var prompts = map[string]string{"bash": "$ ", "zsh": "% ", "fish": "~> "}

// A window is a terminal that has just started the user's shell.
type window struct {
	b      *testing.B
	cmd    *exec.Cmd
	master *os.File
}

// openWindow returns once the shell shows its prompt.
func openWindow(b *testing.B, home *testenv.Home, shell string) window {
	cmd := inHome(home, exec.Command(testenv.Need(b, shell)), "TERM=xterm-256color", "LANG=C.UTF-8")
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 40})
	check(b, err)
	w := window{b, cmd, master}
	w.readTo(prompts[shell])
	return w
}

func (w window) readTo(text string) {
	var seen []byte
	for buffer := make([]byte, 4096); !bytes.Contains(seen, []byte(text)); {
		n, err := w.master.Read(buffer)
		check(w.b, err)
		seen = append(seen, buffer[:n]...)
	}
}

// echo presses a key and then Backspace, and times the first.
func (w window) echo() span {
	press := func(key, answer string) {
		_, err := w.master.WriteString(key)
		check(w.b, err)
		w.readTo(answer)
	}
	time.Sleep(2 * time.Millisecond) // a person's keys find every process asleep
	took := timed(func() { press("x", "x") })
	press("\x7f", "\b")
	return took
}

func (w window) close() {
	check(w.b, w.master.Close())
	_ = w.cmd.Wait() // it says that it was hung up on
}

func sharingHome(b *testing.B, shell string) *testenv.Home {
	home := testenv.NewHome(b)
	check(b, home.Command("install", "--share", "--shell", shell).Run())
	return home
}

func BenchmarkShare(b *testing.B) {
	for _, shell := range []string{"bash", "zsh", "fish"} {
		homes := []*testenv.Home{testenv.NewHome(b), sharingHome(b, shell)}
		starts := make([][]span, len(homes))
		for range 31 {
			for i, home := range homes {
				var w window
				starts[i] = append(starts[i], timed(func() { w = openWindow(b, home, shell) }))
				w.close()
				time.Sleep(20 * time.Millisecond) // the last session's end is no part of the next one's start
			}
		}
		holdTo("Added by `--share` to a start of "+shell, median(starts[1])-median(starts[0]), span(20*time.Millisecond))
	}

	plain, shared := openWindow(b, testenv.NewHome(b), "bash"), openWindow(b, sharingHome(b, "bash"), "bash")
	defer plain.close()
	defer shared.close()
	var plainEchoes, sharedEchoes []span
	for range 501 {
		plainEchoes, sharedEchoes = append(plainEchoes, plain.echo()), append(sharedEchoes, shared.echo())
	}
	holdTo("Added by `--share` to a key's echo", median(sharedEchoes)-median(plainEchoes), span(time.Millisecond))
}

// inTmux starts termbridge on a tmux pane that is at its prompt.
func inTmux(b *testing.B) bridge {
	x := newTmux(b)
	t := bridge{serve(b, inHome(x.home, x.home.Command("--backend", "tmux"), "TMUX="+x.socket+",0,0")), x.home}
	t.echo()
	return t
}

func BenchmarkTmux(b *testing.B) {
	const work = "`echo hi` in a tmux pane"
	path, installed := peer("tmux-mcp")
	if !installed {
		targets.add(work, takeTurns(1, 101, inTmux(b).echo)[0].String(), "tmux-mcp: not installed", "", "0.5×", "")
		return
	}
	other := serve(b, newTmux(b).server(path))
	medians := takeTurns(10, 20, inTmux(b).echo, func() { tmuxMCPEcho(other) })
	holdAgainst(work, medians[0], "tmux-mcp", medians[1], 0.5)
}

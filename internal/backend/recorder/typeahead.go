package recorder

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"termbridge/internal/text/lazy"
	"termbridge/internal/text/screen"
	"termbridge/internal/text/transcript"
)

// The tty echoes what a person types while a command runs, so that text is in the stream among the output. If the
// command reads it, it is an answer, and stays. If not, the shell shows it again behind its prompt, and it is taken out.

const (
	// MaxEcho is the most bytes that are taken for the echo of one write of keys.
	MaxEcho = 512
	// echoDelay is how long after a key its echo may be read, on a busy machine.
	echoDelay = 250 * time.Millisecond
	// quickCommand is too short a time to type ahead in.
	quickCommand = 30 * time.Millisecond
	// A prompt counts as drawn once the stream has been quiet for redrawGap. It is waited for up to slowPrompt.
	redrawGap, slowPrompt = 50 * time.Millisecond, time.Second

	erasure = "\b \b"
)

// typeAhead follows the pieces of a command's output that may be the echo of keys.
type typeAhead struct {
	keyed  time.Time
	echoes []transcript.Span
	blanks []transcript.Span // those that are an empty line

	// after draws what follows the command, until the echoes have been judged.
	after         *screen.Screen
	scrolled      bytes.Buffer
	ended, latest time.Time
}

// Keyed says that the next bytes may be the tty's echo of a person's keys.
func (r *Recorder) Keyed(now time.Time) { r.output.ahead.keyed = now }

// mayBeEcho reports whether p has come just after keys, and is no more than a tty would echo.
func (r *Recorder) mayBeEcho(p []byte) bool {
	o := r.output
	if !o.capturing || len(p) > MaxEcho || r.now.Sub(o.ahead.keyed) > echoDelay || r.now.Sub(r.state.Command.Started) < quickCommand {
		return false
	}
	text := strings.TrimSuffix(strings.ReplaceAll(string(p), erasure, ""), "\r\n")
	return !strings.ContainsFunc(text, unicode.IsControl) && !r.screen.Alternate()
}

// noteEcho comes before p is drawn.
func (r *Recorder) noteEcho(p []byte) {
	a := &r.output.ahead
	if erased := bytes.Count(p, []byte(erasure)); erased > 0 {
		for ; erased > 0 && len(a.echoes) > 0; erased-- {
			last := &a.echoes[len(a.echoes)-1]
			_, size := utf8.DecodeLastRuneInString(last.Text)
			if last.Text = last.Text[:len(last.Text)-size]; last.Text == "" {
				a.echoes = a.echoes[:len(a.echoes)-1]
			}
		}
		return
	}
	live := r.screen.Live()
	echo := transcript.Span{Offset: r.output.transcript.Flush() + int64(len(live)), Text: strings.ReplaceAll(string(p), "\r", "")}
	a.echoes = append(a.echoes[max(len(a.echoes)-MaxEcho, 0):], echo)
	if atLineStart := live == "" || strings.HasSuffix(live, "\n"); atLineStart && echo.Text == "\n" {
		a.blanks = append(a.blanks[max(len(a.blanks)-MaxEcho, 0):], echo)
	}
}

// awaitPrompt is called at the command's end.
func (r *Recorder) awaitPrompt() {
	if a := &r.output.ahead; len(a.echoes) > 0 {
		cols, rows := r.screen.Size()
		a.after, a.ended = screen.New(cols, rows, screen.Hooks{}), r.now
		a.after.StartCapture(&a.scrolled)
	}
}

// follow takes bytes from after the command's end.
func (a *typeAhead) follow(p []byte, now time.Time) {
	if a.after != nil && a.scrolled.Len() < 64<<10 {
		_, _ = a.after.Write(p) // a screen takes anything
		a.latest = now
	}
}

// judgeEchoes removes the unread ones from the transcript, once the prompt has been drawn. It returns how long that may yet take.
func (r *Recorder) judgeEchoes(now bool) (wait time.Duration) {
	a := &r.output.ahead
	if a.after == nil {
		return 0
	}
	_, column := a.after.Cursor()
	lines := strings.Split(a.scrolled.String()+a.after.BeforeCursor(), "\n")
	// A program reads the earliest lines first, so those that it has left are the last.
	blanks := a.blanks[max(len(a.blanks)-emptyPrompts(lines), 0):]
	// A line that was typed ahead has been run by now. Otherwise the rows above the cursor are the prompt's own.
	entered := !r.state.AtPrompt || r.state.Prompts > r.output.prompts+1
	if !entered {
		lines = lines[len(lines)-1:]
	}
	unread := unreadEchoes(a.echoes, lines)
	// A line editor may draw its prompt a while before it reads the keys.
	wait = slowPrompt - r.now.Sub(a.ended)
	if quiet := r.now.Sub(a.latest); len(unread) > 0 {
		wait = min(wait, redrawGap-quiet)
	} else if column > 0 {
		wait = min(wait, 3*redrawGap-quiet)
	}
	if wait > 0 && !now {
		return wait
	}
	a.after = nil
	unread = slices.Concat(unread, blanks, cursorKeys(a.echoes, entered))
	slices.SortStableFunc(unread, func(a, b transcript.Span) int { return cmp.Compare(a.Offset, b.Offset) })
	r.output.transcript.Remove(slices.Compact(unread))
	return 0
}

// emptyPrompts counts the lines that are the last line's prompt with nothing behind it. A shell leaves one for each empty line.
func emptyPrompts(lines []string) (n int) {
	for _, line := range lines[:len(lines)-1] {
		if prompt := strings.TrimSpace(line); prompt != "" && strings.HasPrefix(lines[len(lines)-1], prompt) {
			n++
		}
	}
	return n
}

// cursorKey matches the tty's echo of arrows, Home, Esc and a line editor's control keys, such as Ctrl-L.
var cursorKey = lazy.MustCompile(`^(?:\^\[[\[O][\d;]*[A-H~]|\^[ABEFKLNPY\[])+\n?$`)

// cursorKeys returns their echoes, which the shell never shows again. If it has run a line, that includes the Enter behind one.
func cursorKeys(echoes []transcript.Span, entered bool) (keys []transcript.Span) {
	behindKey := false
	for _, e := range echoes {
		isKey := cursorKey.MatchString(e.Text) && (entered || !strings.HasSuffix(e.Text, "\n"))
		if isKey || behindKey && entered && e.Text == "\n" {
			keys = append(keys, e)
		}
		behindKey = isKey
	}
	return keys
}

// unreadEchoes returns those that lines show again, as whole words at a line's end. Output may have come between them.
func unreadEchoes(echoes []transcript.Span, lines []string) (unread []transcript.Span) {
	var keys []transcript.Span // those without an Enter, since the last line that was found
	for _, e := range echoes {
		if keys = append(keys, e); !strings.HasSuffix(e.Text, "\n") {
			continue
		}
		for _, line := range lines[:len(lines)-1] {
			if shown := shownAgain(keys, line); slices.Contains(shown, e) {
				unread, keys = append(unread, shown...), nil
				break
			}
		}
		keys = keys[:max(len(keys)-1, 0)]
	}
	return append(unread, shownAgain(keys, lines[len(lines)-1])...)
}

// shownAgain returns, in order, the echoes that make up the end of a line.
func shownAgain(echoes []transcript.Span, line string) (shown []transcript.Span) {
	rest := line
	for _, e := range slices.Backward(echoes) {
		if before, ok := strings.CutSuffix(rest, strings.TrimSuffix(e.Text, "\n")); ok {
			rest, shown = before, append(shown, e)
		}
	}
	before, _ := utf8.DecodeLastRuneInString(rest)
	if strings.TrimSpace(line[len(rest):]) == "" || rest == "" || unicode.IsLetter(before) || unicode.IsDigit(before) {
		return nil
	}
	slices.Reverse(shown)
	return shown
}

package shell

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A hook appends the lines that the user runs to the session's history file, so that they are known even
// if no server was running. An entry is its fields, joined by NULs, and then entryEnd:
//
//	hook  HOOK                              the hook was loaded
//	start HOOK NUMBER TOKEN TIME CWD TEXT   TEXT is empty for a line that must not be kept
//	end   HOOK NUMBER EXIT TIME MS          a shell gives TIME or MS, or neither if it cannot tell
//	lost  HOOK                              the hook has been removed, until its next entry
//	again HOOK                              the last line's text was typed again, and given up
const entryEnd = "\x00\n\x00"

// The history's files in a session's folder.
const (
	historyFile    = "history"
	historyScratch = "history.entry" // bash reads its own history back through it, which takes no fork
	historyOutputs = "history.out"
)

// A UserLine is a command line that was entered key by key, or with the user's own Enter.
type UserLine struct {
	// Hook and Number name it. Token is set if it was the agent's command all the same.
	Hook   string
	Number int
	Token  string
	// Offset is where it starts in the history file.
	Offset int64
	// Text is empty for a line that is not kept, of which only the place among the others is known.
	Text, Cwd string
	// Phase is Running, Ended, or Nested if another shell has reported since.
	Phase   Phase
	Exit    *int
	Started time.Time     // zero if the shell cannot tell
	Took    time.Duration // likewise
	// Retyped counts the times that its text was left on a later prompt without running.
	Retyped int
}

// Listed reports whether the line counts as a command of the user's.
func (l UserLine) Listed() bool { return l.Text != "" && l.Token == "" }

// A History is a part of the history file.
type History struct {
	Lines []UserLine
	// Hooks are those that write to it. An earlier release's hook writes nothing.
	Hooks []string
	// End is the offset behind the last whole entry.
	End int64
}

func (h Hook) historyPath() string { return filepath.Join(h.Dir, historyFile) }

// HistoryLength returns the size of the history file, or -1 if there is none.
func (h Hook) HistoryLength() int64 {
	info, err := os.Stat(filepath.Join(h.Dir, historyFile))
	if err != nil {
		return -1
	}
	return info.Size()
}

// History reads the history file from an offset on. A file that cannot be read holds nothing.
func (h Hook) History(from int64) History {
	history := History{End: from}
	f, err := os.Open(h.historyPath())
	if err != nil {
		return history
	}
	defer func() { _ = f.Close() }() // only read
	rest, _ := io.ReadAll(io.NewSectionReader(f, from, math.MaxInt64-from))
	for {
		entry, after, whole := bytes.Cut(rest, []byte(entryEnd))
		if !whole {
			return history
		}
		history.add(strings.Split(string(entry), "\x00"))
		history.End += int64(len(entry) + len(entryEnd))
		rest = after
	}
}

// add takes the entry at h.End. It passes over one that is cut short, as by a full disk.
func (h *History) add(fields []string) {
	switch event := fields[0]; {
	case event == "hook" && len(fields) == 2:
		h.leaveLast()
	case event == "start" && len(fields) == 7:
		h.start(UserLine{
			Hook: fields[1], Number: lineNumber(fields[2]), Token: fields[3], Offset: h.End, Phase: Running,
			Started: epoch(fields[4]), Cwd: fields[5], Text: KeptText(fields[6]),
		})
	case event == "end" && len(fields) == 6:
		if line := h.find(fields[1], lineNumber(fields[2])); line != nil {
			line.end(number(fields[3]), epoch(fields[4]), number(fields[5]))
		}
	case event == "lost" && len(fields) == 2:
		h.leaveLast()
		h.Hooks = slices.DeleteFunc(h.Hooks, func(hook string) bool { return hook == fields[1] })
		return
	case event == "again" && len(fields) == 2 && len(h.Lines) > 0:
		h.Lines[len(h.Lines)-1].Retyped++
	default:
		return
	}
	if !slices.Contains(h.Hooks, fields[1]) {
		h.Hooks = append(h.Hooks, fields[1])
	}
}

func (h *History) start(line UserLine) {
	if n := len(h.Lines); n > 0 && h.Lines[n-1].Hook == line.Hook && h.Lines[n-1].Number == line.Number {
		// bash starts each command of a pasted text by itself, and shows one prompt after them all.
		if first := &h.Lines[n-1]; first.Text != "" && !strings.HasSuffix(first.Text, line.Text) {
			first.Text += "\n" + line.Text
		}
		return
	}
	h.leaveLast()
	h.Lines = append(h.Lines, line)
}

// leaveLast notes that the last line, if it has not ended, has started a shell or lost its hook.
func (h *History) leaveLast() {
	if n := len(h.Lines); n > 0 && h.Lines[n-1].Phase == Running {
		h.Lines[n-1].Phase = Nested
	}
}

func (h *History) find(hook string, number int) *UserLine {
	for i := len(h.Lines) - 1; i >= 0; i-- {
		if line := &h.Lines[i]; line.Hook == hook {
			if line.Number != number {
				return nil
			}
			h.leaveLast() // the exit that ended a shell within this line has no end of its own
			return line
		}
	}
	return nil
}

func (l *UserLine) end(exit *int, at time.Time, ms *int) {
	l.Phase, l.Exit = Ended, exit
	switch {
	case ms != nil:
		l.Took = max(time.Duration(*ms)*time.Millisecond, time.Microsecond)
	case !at.IsZero() && !l.Started.IsZero():
		l.Took = max(at.Sub(l.Started), 0)
	}
}

// maxText bounds what is kept of a command's text. The hooks write a little more, so that it is cut here.
const maxText = 4096

// KeptText returns as much of a command as is kept. It cuts between words, since half a secret would not be masked.
func KeptText(text string) string {
	if len(text) > maxText {
		text = text[:max(strings.LastIndexAny(text[:maxText], " \t\n"), 0)] + " …"
	}
	return strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
}

func lineNumber(field string) int {
	n, _ := strconv.Atoi(field) // ours, so it is one
	return n
}

// epoch reads seconds since 1970. bash writes the decimal point as its locale does.
func epoch(field string) time.Time {
	seconds, err := strconv.ParseFloat(strings.Replace(field, ",", ".", 1), 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMicro(int64(seconds * 1e6))
}

// OutputDir returns the folder for the transcripts of one hook's lines, which their numbers name.
func (h Hook) OutputDir(hook string) string {
	hook, _, far := strings.Cut(hook, "/")
	return filepath.Join(h.Dir, historyOutputs, strings.Map(func(r rune) rune {
		if (r < '0' || r > '9') && (r < 'a' || r > 'f' || !far) {
			return '-'
		}
		return r
	}, hook))
}

// StartHistory makes the files that a hook writes to. Left to the shell, they would get the user's umask.
func (h Hook) StartHistory() (err error) {
	for _, name := range []string{historyFile, historyScratch, variablesFile, variablesScratch} {
		f, openErr := os.OpenFile(filepath.Join(h.Dir, name), os.O_WRONLY|os.O_CREATE, 0o600)
		if openErr != nil {
			return openErr
		}
		err = errors.Join(err, f.Close())
	}
	return err
}

// ForgetHistory removes the user's commands, their output and their variables, once the session has ended.
func (h Hook) ForgetHistory() {
	for _, name := range []string{historyFile, historyScratch, historyOutputs, variablesFile, variablesScratch} {
		_ = os.RemoveAll(filepath.Join(h.Dir, name)) // what is left goes with the folder
	}
}

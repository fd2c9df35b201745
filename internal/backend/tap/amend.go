//go:build linux || darwin

package tap

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode"

	"termbridge/internal/shell"
	"termbridge/internal/text/transcript"
)

// Some text reaches the pane without passing the tap: what a program writes to /dev/tty, the
// tty's echo of an answer, and the shell's own notices. When there is reason to think so, the
// server reads the pane, and what that shows in addition is put into the transcript.

// margin is how much more of the transcript's end is compared than the pane shows.
const margin = 16 << 10

// amend takes in a read of the pane.
func (r *recording) amend(seen Sighting) error {
	o := r.output()
	if !o.Bypassed || r.out == nil || seen.Bytes != r.bytes {
		return nil
	}
	r.bypassed, r.tentative = false, nil
	o = r.output()
	all, err := transcript.OpenLive(r.dir, r.ID, o.Settled, o.Live)
	if err != nil {
		return err
	}
	start := max(0, all.Size()-int64(len(seen.Text))-margin)
	tapped := all.Slice(start, all.Size())
	all.Close()

	// If the cursor never moved up, a start mark that is missing has scrolled away, and all that
	// the pane has is the command's. When that is more than the tap saw, a flood went round it.
	// While it runs, the mark may only be undrawn, or hidden behind the alternate screen.
	scrolled := r.complete && !seen.Whole && !r.wandered && !slices.ContainsFunc(strings.Split(seen.Text, "\n"), shell.IsMark)
	flooded := scrolled && start == 0 && strings.Count(seen.Text, "\n") > strings.Count(tapped, "\n")+1
	whole := seen.Whole && start == 0 || flooded
	skipped, shown, agrees := 0, seen.Text, true
	if !whole {
		skipped, shown, agrees = anchor(tapped, seen.Text)
	}
	var at int
	var text string
	if agrees {
		at, text, agrees = reconcile(tapped[skipped:], shown)
		at += skipped
	} else if r.owed != nil && addsNothing(tapped, seen.Text) { // lines that repeat have no anchor
		skipped, agrees = len(tapped)-len(seen.Text), true
	}
	if r.owed != nil && agrees {
		r.missed = r.missed || !whole && *r.owed <= start+int64(skipped)
		if !seen.Tentative {
			r.owed = nil
		}
	}
	if flooded {
		if text == "" {
			at, text = len(withoutOpenLine(tapped)), seen.Text
		}
		if err := transcript.MarkLost(r.dir, r.ID); err != nil {
			return err
		}
	}
	if text == "" {
		return nil
	}
	// What was on the screen is rewritten too, so that it can still be redrawn.
	from := min(start+int64(at), max(start, o.Settled))
	text = tapped[from-start:at] + text
	if seen.Tentative {
		r.tentative = &Output{Settled: from, Live: text}
		return nil
	}
	return r.replace(from, text)
}

// replace puts text in place of all the output from an offset on.
func (r *recording) replace(from int64, text string) error {
	if r.out.Rewind(from) != nil {
		return transcript.MarkLost(r.dir, r.ID)
	}
	if r.complete {
		_, _ = io.WriteString(r.out, text) // the transcript itself records a loss
		r.closeTranscript()
		return nil
	}
	r.stopScreen()
	r.newScreen()
	_, _ = r.screen.Write(bytes.ReplaceAll([]byte(text), []byte("\n"), []byte("\r\n"))) // a screen takes anything
	return nil
}

// reconcile compares the tapped text with the pane's, which start at the same place. They
// agree if the pane has nothing more, or has all of that and more: text is then to replace tapped[at:].
func reconcile(tapped, shown string) (at int, text string, agrees bool) {
	ours, theirs := strings.SplitAfter(tapped, "\n"), strings.SplitAfter(shown, "\n")
	i := 0
	for i < min(len(ours), len(theirs))-1 && squeeze(ours[i]) == squeeze(theirs[i]) {
		i++
	}
	at = len(strings.Join(ours[:i], ""))
	ours, theirs = ours[i:], theirs[i:]

	// Whole lines may have changed places, since text that bypasses the tap can overtake it.
	// Where a line is in both, ours is kept, as it has the tabs.
	unmatched := map[string][]int{}
	for k, line := range ours {
		unmatched[squeeze(line)] = append(unmatched[squeeze(line)], k)
	}
	var merged, extra strings.Builder
	lines := 0
	for _, line := range theirs {
		key := squeeze(line)
		if same := unmatched[key]; len(same) > 0 {
			line = strings.TrimSuffix(ours[same[0]], "\n") + line[len(strings.TrimSuffix(line, "\n")):]
			ours[same[0]], unmatched[key] = "", same[1:]
		} else if key != "" {
			extra.WriteString(key)
			lines++
		}
		merged.WriteString(line)
	}
	if lines == 0 || !isSubsequence(squeeze(strings.Join(ours, "")), extra.String()) {
		return 0, "", lines == 0
	}
	return at, merged.String(), true
}

// anchor finds the first line that each text has exactly once. It returns that line's offset in
// the tapped text, and the pane's text from there on.
func anchor(tapped, shown string) (offset int, rest string, found bool) {
	ours, theirs := strings.SplitAfter(tapped, "\n"), strings.SplitAfter(shown, "\n")
	inOurs, inTheirs := uniqueLines(ours), uniqueLines(theirs)
	for j, line := range theirs {
		key := squeeze(line)
		i, shared := inOurs[key]
		// The pane's oldest line may have lost its first rows.
		if j > 0 && key != "" && shared && i >= 0 && inTheirs[key] == j {
			return len(strings.Join(ours[:i], "")), strings.Join(theirs[j:], ""), true
		}
	}
	return 0, "", false
}

// addsNothing reports whether the pane shows only lines that the tap has, and the echo of a Ctrl-C.
func addsNothing(tapped, shown string) bool {
	ours := uniqueLines(strings.Split(tapped, "\n"))
	_, shown, _ = strings.Cut(shown, "\n") // the oldest line may have lost its first rows
	return shown != "" && !slices.ContainsFunc(strings.Split(shown, "\n"), func(line string) bool {
		key := squeeze(strings.ReplaceAll(line, "^C", ""))
		_, known := ours[key]
		return key != "" && !known
	})
}

// uniqueLines maps each line to its index, or to -1 if it is there more than once.
func uniqueLines(lines []string) map[string]int {
	index := map[string]int{}
	for i, line := range lines {
		key := squeeze(line)
		if _, again := index[key]; again {
			i = -1
		}
		index[key] = i
	}
	return index
}

// squeeze drops blank space and combining marks, which terminals do not give back exactly.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.Mn, unicode.Cf) {
			return -1
		}
		return r
	}, text)
}

func isSubsequence(part, whole string) bool {
	for _, r := range part {
		_, rest, ok := strings.Cut(whole, string(r))
		if !ok {
			return false
		}
		whole = rest
	}
	return true
}

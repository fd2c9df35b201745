package ledger

import (
	"cmp"
	"slices"

	"termbridge/internal/shell"
)

// The user's commands and the agent's share one sequence of ids. The hook writes the user's to its history
// file, perhaps while no server runs, so their ids are not stored. Each of the agent's commands skips one id
// for every command of the user's since the last, and notes how long the history was. The ids follow from that.

// historyReach is how far back the history is read: some ten times what Kept commands take.
const historyReach = 2 << 20

// An Entry is one line that ran in a session.
type Entry struct {
	// ID is 0 for a line of the user's that is not kept. Only its place among the others is known.
	ID int
	// Text is empty for a command that an earlier release ran.
	Text string
	// Exactly one of these is set.
	Agent *Record
	User  *shell.UserLine
}

type commandText struct {
	ID    int    `json:"id"`
	Token string `json:"token"`
	Text  string `json:"text"`
}

// Number gives r the next id.
func (b *Book) Number(l Ledger, r *Record) {
	history := b.session.Hook.History(l.Last.History)
	r.ID, r.History = l.Last.ID+1, history.End
	for _, line := range history.Lines {
		if line.Listed() {
			r.ID++
		}
	}
}

// KeepText stores the text of a command that is about to be offered.
func (b *Book) KeepText(r Record, text string) {
	b.appendTo(textArchive, r.ID, commandText{ID: r.ID, Token: r.Token, Text: shell.KeptText(text)})
}

// Text returns what KeepText has stored.
func (b *Book) Text(r Record) string {
	for _, t := range archived[commandText](b, textArchive, r.ID, r.ID) {
		if t.Token == r.Token {
			return t.Text
		}
	}
	return ""
}

// Sequence returns the commands with the last n ids, at most Kept, in order, and the hooks that are known to record the user's.
func (b *Book) Sequence(l Ledger, n int) (entries []Entry, hooks []string) {
	history := b.session.Hook.History(max(l.Last.History-historyReach, 0))
	n = min(n, Kept)
	from := max(l.Last.ID-n+1, 1)
	records := archived[Record](b, recordArchive, from, l.Last.ID)
	records = slices.DeleteFunc(records, func(r Record) bool { return r.ID == l.Last.ID })
	// A Connection is stored again when it ends, and the later entry counts.
	slices.Reverse(records)
	slices.SortStableFunc(records, func(a, b Record) int { return a.ID - b.ID })
	records = slices.CompactFunc(records, func(a, b Record) bool { return a.ID == b.ID })
	if l.Last.ID != 0 {
		records = append(records, l.Last)
	}
	texts := map[string]string{} // by token
	for _, t := range archived[commandText](b, textArchive, from, l.Last.ID) {
		texts[t.Token] = t.Text
	}
	var lines []shell.UserLine
	for _, line := range history.Lines {
		if line.Token == "" {
			lines = append(lines, line)
		} else {
			texts[line.Token] = cmp.Or(line.Text, texts[line.Token]) // as it was typed, or edited
		}
	}
	entries = interleave(records, lines)
	newest := 0
	for i, e := range entries {
		if e.Agent != nil {
			entries[i].Text = texts[e.Agent.Token]
		}
		newest = max(newest, e.ID)
	}
	oldest := slices.IndexFunc(entries, func(e Entry) bool { return e.ID > max(newest-n, 0) })
	return entries[max(oldest, 0):], history.Hooks
}

// interleave numbers the user's lines: upwards from the agent's last command, and downwards from each of the others.
func interleave(records []Record, lines []shell.UserLine) (entries []Entry) {
	id := 0
	for i := range records {
		r := &records[i]
		// A Record of an earlier release has no History, so no line is counted as before it.
		n := slices.IndexFunc(lines, func(line shell.UserLine) bool { return line.Offset >= r.History })
		if n < 0 {
			n = len(lines)
		}
		before := make([]Entry, n)
		next := r.ID
		for j := n - 1; j >= 0; j-- {
			before[j].User = &lines[j]
			if lines[j].Listed() && next-1 > id {
				next--
				before[j].ID, before[j].Text = next, lines[j].Text
			}
		}
		entries = append(append(entries, before...), Entry{ID: r.ID, Agent: r})
		id, lines = r.ID, lines[n:]
	}
	for i := range lines {
		e := Entry{User: &lines[i]}
		if lines[i].Listed() {
			id++
			e.ID, e.Text = id, lines[i].Text
		}
		entries = append(entries, e)
	}
	return entries
}

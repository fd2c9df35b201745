package ledger

import "slices"

// Answered lists the prompts at which one job has taken the agent's text, the latest last.
type Answered struct {
	Job     JobID    `json:"job"`
	Prompts []Prompt `json:"prompts"`
}

// A JobID names a job by its process and by how many prompts the shell had shown before it.
type JobID struct {
	PID     int    `json:"pid"`
	Prompts uint64 `json:"prompts"`
	// FarCommand tells apart the agent's commands behind one ssh.
	FarCommand int `json:"far_command,omitempty"`
}

// A Prompt is a program's prompt. Its text is not stored, as a question may quote a secret.
type Prompt struct {
	Digest uint32 `json:"digest"`
	Length int    `json:"length"`
	Raw    bool   `json:"raw,omitempty"`  // the tty took single keys at it
	REPL   bool   `json:"repl,omitempty"` // it looks like a REPL's, and not like a question
}

// keptPrompts is enough for a REPL's prompt, those of its continuation lines and a debugger's.
const keptPrompts = 4

// With returns the list with p as its latest prompt. Those of any other job are dropped.
func (a Answered) With(job JobID, p Prompt) Answered {
	var others []Prompt
	if a.Job == job {
		others = slices.DeleteFunc(slices.Clone(a.Prompts), func(old Prompt) bool { return old == p })
	}
	return Answered{job, append(others[max(len(others)+1-keptPrompts, 0):], p)}
}

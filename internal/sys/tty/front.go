// Package tty looks at a terminal device and its foreground job from outside.
package tty

// Front describes what would receive a keystroke.
type Front struct {
	// Device is the path of the terminal that the job reads, where there is one.
	Device string `json:"device,omitempty"`
	// Job is the foreground process group, its leader first. It is empty where that cannot be seen.
	Job []Process `json:"job,omitempty"`
	// Child names the program that the shell last started, if that still runs. Only Windows,
	// which has no Job to show, sets it.
	Child string `json:"child,omitempty"`
	// Modes is nil where the device cannot be read.
	Modes *Modes `json:"modes,omitempty"`
	// Input is what the job is doing about the terminal's input.
	Input Input `json:"input,omitempty"`
	// Cwd is the leader's working directory, where that can be seen cheaply.
	Cwd string `json:"cwd,omitempty"`
}

// A Process is one member of a job.
type Process struct {
	PID  int      `json:"pid"`
	Args []string `json:"args"` // never empty; each is cut at 256 bytes, and there are at most 32
}

// A Job is a process group in the background.
type Job struct {
	Group   int    `json:"group"`
	Name    string `json:"name"`
	Stopped bool   `json:"stopped,omitempty"`
}

// Input says whether a job is waiting for the keyboard.
type Input string

// The kinds of Input.
const (
	Unknown Input = ""        // this system cannot tell, or will not for this job (sudo)
	Reading Input = "reading" // blocked in a read of the terminal
	Polling Input = "polling" // blocked in a select, poll or epoll that includes the terminal
	Working Input = "working" // neither
)

// Modes are the terminal settings that tell programs apart.
type Modes struct {
	Canonical bool `json:"canonical,omitempty"` // ICANON
	Echo      bool `json:"echo,omitempty"`      // ECHO
	Signals   bool `json:"signals,omitempty"`   // ISIG
	Output    bool `json:"output,omitempty"`    // OPOST
	CRToNL    bool `json:"crToNL,omitempty"`    // ICRNL
	NLToCR    bool `json:"nlToCR,omitempty"`    // INLCR
}

// Editing reports whether the modes are a line editor's. readline and fish clear ICRNL
// and zsh sets INLCR; a shell's "read one key" builtin does neither.
func (m Modes) Editing() bool { return !m.Canonical && !m.Echo && (!m.CRToNL || m.NLToCR) }

// Password reports whether the modes are those of a password prompt.
func (m Modes) Password() bool { return m.Canonical && !m.Echo }

// Relaying reports whether every byte passes untouched, as it does for ssh and docker exec.
func (m Modes) Relaying() bool { return !m.Canonical && !m.Signals && !m.Output }

// Editing reports whether a line editor has the terminal, or might have.
func (f Front) Editing() bool { return f.Modes == nil || f.Modes.Editing() }

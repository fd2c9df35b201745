package session

import "termbridge/internal/core/ledger"

// knowledge is what this server's results have told the agent of a session, so that later ones need not repeat it.
type knowledge struct {
	// command is the id of the last command that was reported, and Bookmark says how much of it.
	command int
	ledger.Bookmark
	// cutCommand is the id of the last command whose output was shortened while it ran.
	cutCommand int
	lines      lastLines
	// rows is the last screen that was read for the agent. gaveOnlyAnswer is set if it got only the rows after its keys.
	rows           []string
	gaveOnlyAnswer bool
	screen         screenText
	// question names the last question of a job of the user's that was reported.
	question string
	// endedByKeys is the last command whose end send_keys has returned.
	endedByKeys int
	// inProgram is set while the agent has reason to think that its keys would go to a program, and not to the shell.
	inProgram bool
	// inFarProgram is the same for its own command and the far shell. inProgram stays set for as long as the ssh runs.
	inFarProgram  bool
	background    background
	news          newsState
	handover      handover
	cwd, firstCwd string
	// Each of these is said once: that the session has ended, how the user can watch it, and its Info.Notice.
	toldEnd        bool
	toldHowToWatch bool
	toldNotice     bool
}

// agentKnows returns what the agent has been told.
func (s *session) agentKnows() knowledge {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.knowledge
}

// remember records what the agent is being told.
func (s *session) remember(change func(*knowledge)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.knowledge)
}

func (s *session) noteCwd(cwd string) { s.remember(func(t *knowledge) { t.noteCwd(cwd) }) }

// noteCwd takes the local shell's folder, or "" if that is not known.
func (t *knowledge) noteCwd(cwd string) {
	if cwd != "" {
		t.cwd = cwd
	}
	if t.firstCwd == "" {
		t.firstCwd = cwd
	}
}

// begin moves the bookmark to the start of a command.
func (t *knowledge) begin(command int) { t.command, t.Bookmark = command, ledger.Bookmark{} }

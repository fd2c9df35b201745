package decide

import (
	"cmp"
	"slices"
	"strings"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
)

// This file judges what is behind ssh or the like, where the system shows us no process and no modes.

// A FarLine is what keys would reach on the far side.
type FarLine int

// The kinds of FarLine.
const (
	FarReady      FarLine = iota // a shell's empty line
	FarTyped                     // a line that may hold text
	FarProgram                   // a command, a REPL or a question
	FarFullScreen                // an editor or the like
)

var (
	// notShell matches the prompts of REPLs that end as a shell's may, and a percentage.
	notShell = lazy.MustCompile(`(?i)^(?:sqlite|mysql|mariadb.*|irb.*|.*pry\(.*|s?ftp|lftp.*|ghci|prelude|scala|julia|php |redis.*|\S+:\d+\S*|` +
		`.*mongo.*|iex.*|gnuplot|cqlsh.*|duckdb|lua|sql)>$|^\w+[=(-][*!]?[#>]$|(?:^|[\s\[(])[\d.]+%$`)
	// namesAccount matches a prompt that only a shell would show.
	namesAccount = lazy.MustCompile(`\w@\w.*[$#%>❯]$|sh-[\d.]+[$#]$`)
	account      = lazy.MustCompile(`[\w.-]+@[\w.-]+`)
	// copyMode matches the top row of a tmux pane in which the user is scrolling, where keys are tmux's own commands.
	copyMode = lazy.MustCompile(`^.{20,}\[\d+/\d+\]$`)
	// disconnectRow matches what is printed as a shell or a connection ends, which no hook reports.
	disconnectRow = lazy.MustCompile(`(?:^|[$#%>] )(?:exit|logout)$|onnection (?:to \S+ )?(?:closed|reset)|Broken pipe$|not responding\.$|terminated with exit code`)
)

// FarShell returns what is known of the far shell that was last greeted, if its connection is still in front.
func (o Observation) FarShell() (far ledger.FarShell, ok bool) {
	far, last := o.Ledger.Far, o.Ledger.Last
	// tmux's pipe opens with the first command, and any source may be lost.
	far.Streamed = o.Shell.Far.ID == far.ID || far.Streamed && o.Shell.Far.ID != ""
	switch {
	case o.Occupant != Remote || far.ID == "" || far.PID != o.PID():
		return ledger.FarShell{}, false
	case far.Reports():
		far.Far = o.Shell.Far // which may be an outer one by now
	case last.ID > far.After && last.Remote:
		far.Cwd = cmp.Or(last.FarEnd.Cwd, far.Cwd)
	}
	return far, true
}

// Location returns the folder of the shell in front, with its host if it is a far one. If a command
// may have led on to yet another shell, only the local folder is known.
func (o Observation) Location(screen terminal.Screen) shell.Location {
	far, known := o.FarShell()
	switch {
	case o.InFarCommand():
		known = known && !o.Ledger.Last.OpensShell
	case far.Reports():
		known = far.AtPrompt || far.InProgram
	case known:
		known = !userMayHaveHopped(PromptOf(InnerScreen(screen)).Above, far.ID, o.Ledger.Last.Token)
	}
	if !known {
		return shell.Location{Cwd: o.Cwd()}
	}
	return shell.Location{Host: far.Host, Cwd: far.Cwd}
}

// userMayHaveHopped reports whether the rows below the last mark with one of these tokens show a way into or out of a shell.
func userMayHaveHopped(rows []string, id, token string) bool {
	for _, row := range slices.Backward(rows) {
		if strings.Contains(row, "["+id+" ") || strings.Contains(row, "["+token+" ") {
			break
		} else if command, ok := commandOn(row); ok && shell.OpensShell(command) || disconnectRow.MatchString(row) {
			return true
		}
	}
	return false
}

// commandOn returns what follows a shell's prompt on a row.
func commandOn(row string) (command string, ok bool) {
	at := afterShellSign.FindStringIndex(row)
	if at == nil {
		return "", false
	}
	return row[at[1]-1:], true
}

// InFarCommand reports whether the agent's command is under way on the far side.
func (o Observation) InFarCommand() bool {
	last := o.Ledger.Last
	return last.Remote && last.Open() && last.Shell == o.PID()
}

// ShowsShellPrompt reports whether a screen ends in what looks like a Unix shell's empty prompt.
func ShowsShellPrompt(screen terminal.Screen) bool {
	inner := InnerScreen(screen)
	p := PromptOf(inner)
	looksRight := strings.HasSuffix(p.Text, " ") && !notShell.MatchString(strings.TrimSpace(p.Text))
	return !inner.Alternate && looksRight && JudgeLine(p, "", "") == Empty
}

// AtFarPrompt reports whether a shell is plainly at its empty prompt behind a connection, even without the agent's word for it.
func (o Observation) AtFarPrompt(screen terminal.Screen) bool {
	_, greeted := o.FarShell()
	return (greeted || o.KnownRemote()) && ShowsShellPrompt(screen) && o.JudgeFar(screen) == FarReady
}

// FarPromptCovered reports whether a far hook is at its prompt, and a background job's output has left the cursor on a row of its own.
// The hook then tells whether its line is empty.
func (o Observation) FarPromptCovered(screen terminal.Screen) bool {
	far, _ := o.FarShell()
	atRowStart := screen.Cursor != nil && screen.Cursor.Column == 0 && !screen.Alternate
	return far.Reports() && atRowStart && !o.Ledger.Last.Open() && o.StillThere(screen)
}

// UserTypedFar reports whether a far shell's line plainly holds text that is not the agent's. In a far tmux an editor could look the same.
func (o Observation) UserTypedFar(screen terminal.Screen) bool {
	far, greeted := o.FarShell()
	notTheirs := o.Ledger.Last.Open() || o.Ledger.LineUnfinished || o.NobodyTyped()
	if !greeted || notTheirs || screen.Alternate || o.JudgeFar(screen) != FarTyped {
		return false
	}
	line, known := PromptOf(screen).Text, o.KnownPrompt()
	behindPrompt := known != "" && strings.HasPrefix(line, known+" ") || far.Reports() && far.AtPrompt || account.MatchString(line)
	return behindPrompt && afterShellSign.MatchString(line) && !answerRemains.MatchString(line)
}

// JudgeFar says what keys would reach. While a far command runs, a prompt counts only if that
// command may have started a shell, or if the prompt could be nothing else.
func (o Observation) JudgeFar(screen terminal.Screen) FarLine {
	inner, last := InnerScreen(screen), o.Ledger.Last
	prompt := PromptOf(inner)
	line := strings.TrimSpace(prompt.Text)
	far, _ := o.FarShell()
	unanswered := o.InFarCommand() && last.Started.IsZero()
	running := o.InFarCommand() && !unanswered || far.Reports() && !far.AtPrompt
	inProgram := far.InProgram
	if o.InFarCommand() {
		inProgram = !last.OpensShell && !last.Leaves
	}
	if !strings.HasSuffix(line, ">") && followsDisconnect(prompt, usualPromptRows) {
		inProgram = false // its shell has gone, and an outer one without the hook is back
	}
	typedAt := afterShellSign.MatchString(prompt.Text) && !isQuestion(line)
	// A hook tells when the user declines a command. If it can only print that, a plain prompt counts too.
	awaitsApproval := unanswered && last.AwaitsApproval() && far.Keys && (far.Reports() || line != o.KnownPrompt())
	switch state := o.JudgePrompt(inner); {
	case inner.Alternate:
		return FarFullScreen
	case awaitsApproval, screen.Alternate && len(inner.Rows) > 0 && copyMode.MatchString(inner.Rows[0]):
		return FarTyped
	case unanswered && !last.AwaitsApproval() && o.At.Sub(last.Offered) < AnswerLimit:
		return FarProgram
	case running && !far.Keys && o.InMarked() && o.PromptIsBack(inner) && o.interrupted(inner) && state == Empty:
		return FarReady
	case running && ShowsShellPrompt(screen) && (!inProgram || namesAccount.MatchString(line)):
		return FarReady
	case running && !inProgram && typedAt:
		return FarTyped
	case running:
		return FarProgram
	case far.Reports() && prompt.Visible() && (state == Unfamiliar || o.NobodyTyped()):
		return FarReady
	case !far.Reports() && (startedByProgram(prompt, o.KnownPrompt()) || notShell.MatchString(line) || o.AsksPassword(screen)):
		return FarProgram
	case state == Empty:
		return FarReady
	case screen.Alternate && !typedAt:
		return FarFullScreen
	}
	return FarTyped
}

// usualPromptRows is how many rows a theme puts above the cursor's.
const usualPromptRows = 2

// followsDisconnect reports whether a shell or a connection ended just above a prompt with so many upper rows.
func followsDisconnect(p Prompt, rows int) bool {
	return slices.ContainsFunc(p.Above[max(len(p.Above)-rows-1, 0):], disconnectRow.MatchString)
}

// PromptAfterDisconnect returns how many bytes at the end of a far command's output are the local
// shell's prompt. A shell without a hook does not mark where that starts.
func PromptAfterDisconnect(output string) int {
	rows := strings.Split(strings.TrimRight(output, " \n"), "\n")
	last := len(rows) - 1
	if !followsDisconnect(Prompt{Above: rows[:last]}, usualPromptRows) || !ShowsShellPrompt(terminal.Screen{LastLine: rows[last] + " "}) {
		return 0
	}
	return len(output) - len(strings.Join(rows[:last], "\n")) - len("\n")
}

// startedByProgram reports whether a prompt such as "db>" follows a command that does not start a shell.
func startedByProgram(p Prompt, known string) bool {
	line := strings.TrimSpace(p.Text)
	if !strings.HasSuffix(line, ">") || strings.ContainsAny(line, `@~/\`) || line == known {
		return false
	}
	for _, row := range slices.Backward(p.Above) {
		if command, ok := commandOn(row); ok && !strings.HasPrefix(row, line) {
			return !shell.OpensShell(command)
		}
	}
	return false
}

// StillThere reports whether a FarReady line is surely that of FarShell, which then needs no new greeting.
// Its hook says so. Failing that, its last mark must stand right above the prompt.
func (o Observation) StillThere(screen terminal.Screen) bool {
	far, known := o.FarShell()
	inner, last := InnerScreen(screen), o.Ledger.Last
	above := PromptOf(inner).Above
	if !known || o.InFarCommand() {
		return false
	}
	if far.Reports() {
		leftByItself := last.Remote && !last.Disconnected && last.Leaves && o.NobodyTyped()
		gone := followsDisconnect(PromptOf(inner), far.PromptRows) && !leftByItself
		return far.AtPrompt && far.Keys && !gone
	}
	_, row, found := shell.FarIn(above, far.ID)
	if last.ID > far.After {
		_, row, found = shell.EndIn(above, last.Token)
	}
	return found && len(above)-1-row == far.PromptRows
}

// Account returns the user@host in the prompt, or "".
func Account(screen terminal.Screen) string {
	return account.FindString(PromptOf(InnerScreen(screen)).Text)
}

// Connection returns the command line of the ssh or the like that is in front.
func (o Observation) Connection() string {
	for _, p := range o.Front.Job {
		if shell.Connector(p.Name()) {
			return strings.Join(append([]string{p.Name()}, p.Args[1:]...), " ")
		}
	}
	return ""
}

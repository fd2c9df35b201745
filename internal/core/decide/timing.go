package decide

import "time"

// Every rule that depends on time takes its figure from here.
const (
	// firstLook lets a quick command end before anything is spent on looking at it.
	firstLook = 40 * time.Millisecond
	// LookGap is the time between two looks at the foreground job.
	LookGap = 100 * time.Millisecond
	// untilGap is the least time between two searches of the output for what a call waits for.
	untilGap = 20 * time.Millisecond
	// quietReadGap is the time between reads of a job that shows no sign of waiting. Each may be an Apple Event.
	quietReadGap = time.Second

	// PromptDelay is how long a job must read the terminal, printing nothing, to count as waiting.
	// A program that asks the terminal something, or was just answered, reads for a moment too.
	PromptDelay = 250 * time.Millisecond
	// redrawDelay is the same for a full-screen program, which may never stop printing.
	redrawDelay = 700 * time.Millisecond
	// silenceLimit is when a job that may be asking something, by its looks alone, is passed on.
	silenceLimit = 2 * time.Second
	// replSilenceLimit is the same after a line that looks like a REPL's prompt.
	replSilenceLimit = 600 * time.Millisecond
	// untilSilenceLimit is the same while a call waits for some text. A server often falls silent in mid-line as it starts.
	untilSilenceLimit = 5 * time.Second
	// statementSilenceLimit is the same for a statement in a REPL, where a question is far rarer than slow work.
	statementSilenceLimit = 8 * time.Second

	// startLimit is how long after its birth a shell that has shown no prompt counts as starting.
	startLimit = time.Minute
	// SettleLimit is how long a shell may take between a command's end and its prompt.
	SettleLimit = 3 * time.Second
	// questionDelay is how long start-up must read the terminal before that counts as a question.
	questionDelay = 500 * time.Millisecond

	// replyGap is the time between the first looks after keys. A known prompt that lasts so long is back.
	replyGap = 30 * time.Millisecond
	// stillTime is how long a screen must stay the same, after keys, to have settled.
	stillTime = 150 * time.Millisecond
	// redrawnTime is the same once a program has drawn something, and is back at the keyboard or has ended.
	redrawnTime = 80 * time.Millisecond
	// thinkTime is the same for a program that is not back at the keyboard.
	thinkTime = time.Second
	// redrawLimit ends the wait for a screen that never settles.
	redrawLimit = 3 * time.Second

	// AnswerLimit is how long a shell at its prompt may take to answer a key or a line of ours.
	AnswerLimit = 5 * time.Second
	// SlowAnswerLimit is the same for one that is seen to be at work or has not read them, as on a loaded machine.
	SlowAnswerLimit = 20 * time.Second
	// LateAnswer is how long a hook that was just reading its command may still take to say so.
	LateAnswer = 300 * time.Millisecond
	// EchoLimit is how long typed text may take to show, over a slow link too.
	EchoLimit = 2 * time.Second

	// ReactionTime is the least that a person needs to start something at a new prompt.
	ReactionTime = time.Second
	// TypingGap separates two reads of a line. Someone who is typing changes it in that time.
	TypingGap = 150 * time.Millisecond
	// CatchUp is how long a shell gets to act on a key of the user's that it has already read.
	CatchUp = 20 * time.Millisecond

	// KeyGap separates keys that a program would take for one if they came together, as Escape and a letter for Alt.
	KeyGap = 60 * time.Millisecond
	// PasteGap separates text from its Enter. Some programs take an Enter within 120 ms for part of a paste.
	PasteGap = 200 * time.Millisecond
	// ReadLimit is how long a line may lie unread before it is taken back. It is short
	// because the shell would get the line if the job ended meanwhile.
	ReadLimit = 300 * time.Millisecond
	// BusyLimit is how long we wait for a job that is at work to come back to the keyboard.
	BusyLimit = 3 * time.Second
)

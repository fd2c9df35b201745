package recorder

// A userOutput is the output of a command of the user's. The hook records the rest of that command.
type userOutput struct {
	hook       string
	number     int
	transcript Transcript
}

// keepUserOutput starts on the output of the line that the hook has numbered. 0 says that it is not to be kept.
func (r *Recorder) keepUserOutput(hook string, number int) {
	if number <= 0 {
		r.finishUserOutput()
		return
	}
	if r.user != nil || r.output.capturing {
		return // bash announces each command of a pasted text
	}
	if t := r.opts.Store.CreateUser(hook, number); t != nil { // else it can still be looked for on the screen
		r.user = &userOutput{hook: hook, number: number, transcript: t}
		r.screen.StartCapture(t)
	}
}

func (r *Recorder) finishUserOutput() {
	if r.user == nil {
		return
	}
	r.screen.StopCapture()
	_ = r.user.transcript.Close() // a Transcript records its own failures
	r.user = nil
}

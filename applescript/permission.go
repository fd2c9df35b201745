package applescript

// NotPermitted reports whether err is macOS's refusal to let this program control iTerm2.
func NotPermitted(err error) bool { return hasNumber(err, notPermitted) }

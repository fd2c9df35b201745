package pane

// Facts are what the commands in a pane have shown about this machine.
type Facts struct {
	// WakeWorks or WakeFails is set once a zsh has been woken without a key.
	WakeWorks, WakeFails bool
	// NoticesBypass is set if the helper can tell when a program writes to /dev/tty.
	NoticesBypass bool
}

// Learned returns the Facts of the pane whose folder is dir.
func Learned(dir string) Facts {
	wake := folder(dir).record().Wake
	helper, _ := folder(dir).helper().Info() // without a helper, nothing is noticed
	return Facts{WakeWorks: wake == wakeWorks, WakeFails: wake == wakeFails, NoticesBypass: helper.NoticesBypass}
}

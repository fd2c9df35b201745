package viewer

import (
	"fmt"
	"net/url"
	"os"
)

// announceFolder tells the terminal that the shell has moved, so that a new tab opens in the same
// folder. Some terminals ask their first process, which is this one. Others listen for OSC 7,
// from code that they slip into the shell they start, and that is not the session's.
func (d *display) announceFolder() []byte {
	if d.moved == "" || d.model == nil || d.model.InSequence() {
		return nil
	}
	folder := d.moved
	d.moved = ""
	_ = os.Chdir(folder) // it may be gone already
	host, _ := os.Hostname()
	return fmt.Appendf(nil, "\x1b]7;%s\a", &url.URL{Scheme: "file", Host: host, Path: folder})
}

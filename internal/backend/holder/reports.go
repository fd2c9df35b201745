package holder

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
)

// In a pane the hook appends its reports to a file, which outlasts any holder. Two more files say how far
// they have been applied. Later versions of those only add fields.
const (
	checkpointFile = "pane-shell.json"
	completionFile = "pane-output.json"
	formatVersion  = 1

	// maxReports is the size past which the report file is emptied, at the next command.
	maxReports = 64 << 10
)

// A checkpoint is the shell's state as of some offset in the report file.
type checkpoint struct {
	Version int `json:"version"`
	recorder.Checkpoint
	Offset int64 `json:"offset"`
}

// A completion names the last command whose transcript is final.
type completion struct {
	Version int `json:"version"`
	shell.Command
	Complete bool `json:"complete"`
}

// store writes in place and pads, since replacing or truncating a file makes some systems flush it to disk.
func (f folder) store(name string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(f.file(name), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err == nil {
		data = append(data, bytes.Repeat([]byte{' '}, max(int(info.Size())-len(data), 0))...)
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// reportsFrom returns the whole lines of the report file past an offset, where they end, and when the last was written.
func (f folder) reportsFrom(offset int64) (reports []shell.Report, end int64, written time.Time) {
	file, err := os.Open(shell.Hook{Dir: string(f)}.ReportFile())
	if err != nil {
		return nil, 0, written // no hook has reported yet
	}
	defer func() { _ = file.Close() }() // only read
	info, err := file.Stat()
	if err != nil {
		return nil, offset, written
	} else if info.Size() < offset {
		offset = 0 // it has been emptied
	}
	data, _ := io.ReadAll(io.NewSectionReader(file, offset, info.Size()-offset)) // the next read goes on from what this one got
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		offset += int64(len(line))
		if r, ok := shell.ParseReport(string(line[:len(line)-1])); ok {
			reports = append(reports, r)
		}
	}
	return reports, offset, info.ModTime()
}

// LastKnown returns the state of the pane whose folder is dir, and when its hook last reported, without asking a holder.
func LastKnown(dir string) (_ recorder.Checkpoint, reported time.Time) {
	var c checkpoint
	home.LoadState(folder(dir).file(checkpointFile), &c)
	reports, _, reported := folder(dir).reportsFrom(c.Offset)
	for _, r := range reports {
		c.Shell.Apply(r, reported)
	}
	return c.Checkpoint, reported
}

// resume goes on from where the last holder was. tapLost says that nothing copied its tap meanwhile, so output is missing.
func (p *pane) resume(tapLost bool) {
	var c checkpoint
	var done completion
	home.LoadState(p.folder.file(checkpointFile), &c)
	home.LoadState(p.folder.file(completionFile), &done)
	complete := done.Complete && done.Command == c.Shell.Command.Command
	p.recorder.Restore(c.Checkpoint, complete, tapLost, time.Now())
	reports, end, written := p.folder.reportsFrom(c.Offset)
	for _, r := range reports {
		p.recorder.Report(r, written)
	}
	p.offset = end
}

func (p *pane) readReports() {
	var reports []shell.Report
	reports, p.offset, _ = p.folder.reportsFrom(p.offset)
	for _, r := range reports {
		p.recorder.Report(r, time.Now())
	}
}

// watchReports asks to be told when the hook reports. If that fails, each request and each lifeCheck still reads the file.
func (p *pane) watchReports() {
	path := p.info.Hook.ReportFile()
	if file, err := os.OpenFile(path, os.O_CREATE, 0o600); err == nil && file.Close() == nil && p.watcher != nil {
		_ = p.watcher.Add(path)
	}
}

// noteProgress stores what the reports alone would not tell the next holder.
func (p *pane) noteProgress(before progress) {
	cmd := p.recorder.State().Command
	if cmd.Marked && p.progress.seq != before.seq {
		p.storeCheckpoint()
	}
	if p.progress.complete && !before.complete {
		_ = p.folder.store(completionFile, completion{formatVersion, cmd.Command, true}) // the next holder then reads the pane for it
	}
}

// storeCheckpoint reports whether it could. If not, the next holder starts from an earlier one.
func (p *pane) storeCheckpoint() bool {
	c, ok := p.recorder.Checkpoint()
	return ok && p.folder.store(checkpointFile, checkpoint{formatVersion, c, p.offset}) == nil
}

// compactReports empties a long report file. The hook takes no lock, so this waits for a prompt, where it has nothing to say.
func (p *pane) compactReports() {
	path := p.info.Hook.ReportFile()
	if p.offset < maxReports || !p.recorder.State().AtPrompt {
		return
	}
	if info, err := os.Stat(path); err == nil && info.Size() == p.offset && p.storeCheckpoint() && os.Truncate(path, 0) == nil {
		p.offset = 0
	}
}

package pane

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"termbridge/internal/shell"
)

// maxReports is the size past which the report file is emptied, at the next command.
const maxReports = 64 << 10

// A journal is the shell's state as of some point in the report file. Any server gets
// the present state from the stored journal and the reports after that point.
type journal struct {
	Version  int         `json:"version"`
	Shell    shell.State `json:"shell"`
	Offset   int64       `json:"offset"`
	Reported time.Time   `json:"reported,omitzero"` // when the last report was written
	// Submitted, Hook and Prompts are from when the command was submitted.
	Submitted time.Time `json:"submitted,omitzero"`
	Hook      string    `json:"hook,omitempty"`
	Prompts   uint64    `json:"prompts,omitempty"`
	// Overtaken is the point before reports that were applied while a Marked command showed
	// no mark. If one is drawn after all, they are applied again, in their place around it.
	Overtaken *checkpoint `json:"overtaken,omitempty"`
}

type checkpoint struct {
	Shell  shell.State `json:"shell"`
	Offset int64       `json:"offset"`
}

// awaitsMarks reports whether the pane's text must be read before any report is applied.
func (j *journal) awaitsMarks() bool { return j.Shell.Command.Marked && !j.Shell.Command.Phase.Done() }

func (j *journal) apply(reports []shell.Report) {
	for _, r := range reports {
		j.Shell.Apply(r, j.Reported)
	}
}

// journal returns the present state, as far as it can be known without the pane's text.
func (f folder) journal() (j journal, err error) {
	f.load(journalFile, &j)
	if j.awaitsMarks() {
		return j, nil
	}
	reports, err := f.newReports(&j)
	j.apply(reports)
	return j, err
}

// newReports returns the whole lines past j's offset, and moves that on.
func (f folder) newReports(j *journal) ([]shell.Report, error) {
	file, err := os.Open(f.hook().ReportFile())
	if errors.Is(err, fs.ErrNotExist) {
		j.Offset = 0
		return nil, nil
	} else if err != nil {
		return nil, storageError(err)
	}
	defer func() { _ = file.Close() }() // only read
	info, err := file.Stat()
	if err != nil {
		return nil, storageError(err)
	}
	if info.Size() < j.Offset {
		j.Offset = 0 // it has been emptied
	}
	data, err := io.ReadAll(io.NewSectionReader(file, j.Offset, info.Size()-j.Offset))
	if err != nil {
		return nil, storageError(err)
	}
	var reports []shell.Report
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		j.Offset, j.Reported = j.Offset+int64(len(line)), info.ModTime()
		if r, ok := shell.ParseReport(string(line[:len(line)-1])); ok {
			reports = append(reports, r)
		}
	}
	return reports, nil
}

func (f folder) storeJournal(j journal) error {
	j.Version = formatVersion
	return f.store(journalFile, j)
}

// compact empties a long report file that the stored journal j has wholly taken in.
// The hook takes no lock, so this waits for a prompt, where it has nothing to say.
func (f folder) compact(j journal) error {
	path := f.hook().ReportFile()
	info, err := os.Stat(path)
	if j.Offset < maxReports || !j.Shell.AtPrompt || err != nil || info.Size() != j.Offset {
		return nil //nolint:nilerr // no file, nothing to empty
	}
	if err := os.Truncate(path, 0); err != nil {
		return storageError(err)
	}
	j.Offset = 0
	return f.storeJournal(j)
}

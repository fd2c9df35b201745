package web

import (
	"slices"
	"sync"

	"termbridge/internal/guard/mask"
)

const (
	// liveLines and liveBytes bound what a page is sent while it keeps up with a session. The rest comes when its reader scrolls back.
	liveLines = 500
	liveBytes = 128 << 10
	// maskContext is how many lines more are looked at, to know whether the first ones are part of a private key.
	maskContext = 100
	// keptFrames is how many frames can still be asked for, by readers who scroll back in the middle of a flood.
	keptFrames = 8
	// defaultCols and defaultRows stand for a size that is not known.
	defaultCols, defaultRows = 80, 24
)

// A frame is all that the sessions with one id have shown, at one moment.
type frame struct {
	id         string
	revision   int64
	lines      []string
	cols, rows int
	grid       bool
}

// frameOf puts each session's lines under those of the one before it, and a line that says how that ended.
func frameOf(id string, sessions []*session) frame {
	f := frame{id: id, cols: defaultCols, rows: defaultRows}
	for _, s := range sessions {
		s.locked(func() {
			p := s.picture
			if p.lines != nil {
				f.lines = append(f.lines, p.lines()...)
			}
			if p.cols > 0 {
				f.cols, f.rows = p.cols, p.rows
			}
			if ending := s.ending(); ending != "" {
				f.lines = append(f.lines, endingMark+ending)
			}
			f.revision, f.grid = max(f.revision, s.pictureRevision), p.grid
		})
	}
	return f
}

// liveStart returns the first line that a page needs to show the live end.
func (f frame) liveStart() int {
	if f.grid {
		return max(len(f.lines)-f.rows, 0)
	}
	first := len(f.lines)
	for size := 0; first > 0 && len(f.lines)-first < liveLines && size < liveBytes; {
		first--
		size += len(f.lines[first])
	}
	return first
}

// A drawing is a frame's lines from First on.
type drawing struct {
	Revision int64  `json:"revision"`
	First    int    `json:"first"`
	Lines    []line `json:"lines"`
	Cols     int    `json:"cols"`
	Rows     int    `json:"rows"`
	Grid     bool   `json:"grid"`
}

func (f frame) draw(first int, masker mask.Masker) drawing {
	above := min(first, maskContext)
	lines := drawLines(f.lines[first-above:], f.cols, masker)[above:]
	return drawing{Revision: f.revision, First: first, Lines: lines, Cols: f.cols, Rows: f.rows, Grid: f.grid}
}

// recentFrames are the last that were sent to pages.
type recentFrames struct {
	mu     sync.Mutex
	frames []frame
}

func (r *recentFrames) add(f frame) {
	if _, kept := r.find(f.id, f.revision); kept {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.frames = slices.Insert(r.frames[:min(len(r.frames), keptFrames-1)], 0, f)
}

func (r *recentFrames) find(id string, revision int64) (frame, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range r.frames {
		if f.id == id && f.revision == revision {
			return f, true
		}
	}
	return frame{}, false
}

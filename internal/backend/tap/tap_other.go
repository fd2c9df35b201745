//go:build !linux && !darwin

package tap

import "errors"

// A Tap and a Pipe need Unix. Without them, a pane's text is read.
type (
	Tap  struct{}
	Pipe struct{}
)

// Open fails.
func Open(Spec, Session) (*Tap, error) { return nil, errors.ErrUnsupported }

// OpenPipe fails.
func OpenPipe(Spec, Session) (*Pipe, error) { return nil, errors.ErrUnsupported }

// WatchWrites cannot tell, and so always says yes.
func WatchWrites(string) func() bool { return func() bool { return true } }

func (*Tap) Interject(string) bool { return false }
func (*Tap) Offer(Plan) error      { return errors.ErrUnsupported }
func (*Tap) Restore()              {}
func (*Tap) Closed() bool          { return true }
func (*Tap) StandbyPID() int       { return 0 }
func (*Tap) NoticesBypass() bool   { return false }
func (*Pipe) Keep() bool           { return false }
func (*Pipe) Expect()              {}

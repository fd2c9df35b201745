package session

import (
	"errors"
	"fmt"
	"strings"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/keyboard"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
)

// inFolder has an offer's command run in the folder cwd, and leave the shell's own as it was.
func inFolder(offer keyboard.Offer, cwd string, o decide.Observation) (_ keyboard.Offer, err error) {
	far, _ := o.FarShell()
	target := shell.Target{Kind: o.Kind, Remote: o.Occupant == decide.Remote, FarHook: far.Keys}
	switch {
	case target.Remote && strings.HasPrefix(cwd, "~"):
		return offer, errors.New("cwd: ~ is not known on the other machine; give the whole path")
	case !target.Remote:
		target.Cwd = o.Cwd()
		if cwd, err = home.Folder(target.Cwd, cwd); err != nil {
			return offer, fmt.Errorf("cwd: %w", err)
		}
	}
	offer.Dir = cwd
	offer.Line, err = target.InFolder(offer.Command, cwd)
	return offer, err
}

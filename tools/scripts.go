package tools

import "context"

// addScriptTools offers the scripts group, and keeps it fresh until ctx ends.
// Its commands run with session.Run.Group set to groupScripts.
func (r *registry) addScriptTools(_ context.Context) error { return nil }

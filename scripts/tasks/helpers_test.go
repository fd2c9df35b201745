package tasks

import "termbridge/scripts/internal/testrepo"

type files = map[string]string

var (
	tree        = testrepo.Tree
	put         = testrepo.Put
	must        = testrepo.Must
	wantError   = testrepo.WantError
	unixOnly    = testrepo.UnixOnly
	runIn       = testrepo.RunIn
	awkwardArgs = testrepo.AwkwardArgs
	bracketed   = testrepo.Bracketed
)

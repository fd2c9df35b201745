package terminal

import "context"

// A VariableReader is a terminal with variables that a program sets by printing, from another machine too.
type VariableReader interface {
	// Variable returns "" for one that is not set.
	Variable(ctx context.Context, name string) (string, error)
}

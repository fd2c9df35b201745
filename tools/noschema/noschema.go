// Package jsonschema takes the place of the validator that mcp-go imports, by a replace line in go.mod.
//
// The real one compiles five meta-schemas as any process starts, which is half of termbridge's start-up
// and a third of an idle holder's memory. mcp-go calls it only with WithInputSchemaValidation or
// WithOutputSchemaValidation. We use neither, since tools/arguments.go checks the arguments.
// This file declares just the names that mcp-go needs to compile.
package jsonschema

import "io"

// absent is a panic's message. Given an error, mcp-go would skip validation without a word.
const absent = "termbridge is built without a JSON Schema validator; remove the replace line from go.mod to have one"

type (
	Compiler        struct{}
	Schema          struct{}
	ValidationError struct {
		InstanceLocation []string
		ErrorKind        interface{ LocalizedString(printer any) string }
		Causes           []*ValidationError
	}
)

func NewCompiler() *Compiler                      { panic(absent) }
func UnmarshalJSON(io.Reader) (any, error)        { panic(absent) }
func (*Compiler) AddResource(string, any) error   { panic(absent) }
func (*Compiler) Compile(string) (*Schema, error) { panic(absent) }
func (*Schema) Validate(any) error                { panic(absent) }
func (*ValidationError) Error() string            { panic(absent) }

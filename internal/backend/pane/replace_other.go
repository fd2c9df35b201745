//go:build !linux

package pane

import "os"

func replaceFile(from, to string) error { return os.Rename(from, to) }

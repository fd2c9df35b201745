//go:build !linux && !darwin

package tty

import "errors"

// ReadModes returns nil: a console's settings cannot be read from outside.
func ReadModes(string) *Modes { return nil }

// ModesOf returns nil, as ReadModes does.
func ModesOf(uintptr) *Modes { return nil }

// Size reports that the size cannot be read.
func Size(string) (cols, rows int, ok bool) { return 0, 0, false }

// Unread returns errors.ErrUnsupported: a console's input cannot be seen from outside.
func Unread(string) (int, error) { return 0, errors.ErrUnsupported }

// TakeUnread returns nothing, as Unread counts nothing.
func TakeUnread(string) []byte { return nil }

// Withdraw returns errors.ErrUnsupported, as Unread does.
func Withdraw(string) error { return errors.ErrUnsupported }

func childTerminal(int) string { return "" }

func environ(int) []string { return nil }

func restricted(int) bool { return false }

func readsTerminal(Process) bool { return false }

func executable(p Process) string { return p.Args[0] }

func unlocked(string) bool { return false }

// Jobs is empty where there is no job control.
func Jobs(string, int) []Job { return nil }

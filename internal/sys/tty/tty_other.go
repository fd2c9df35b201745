//go:build !linux && !darwin

package tty

import (
	"errors"
	"time"
)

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

// Print is not possible where a terminal has no device.
func Print(string, string) error { return errors.ErrUnsupported }

// Full is never why Print fails here.
func Full(error) bool { return false }

// SessionLeader is not known here.
func SessionLeader(int) int { return 0 }

// LastInput is zero where terminals are not files.
func LastInput(string) time.Time { return time.Time{} }

// LastOutput is zero too.
func LastOutput(string) time.Time { return time.Time{} }

package tty

import (
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// CmdFolder returns the working directory of the cmd with this pid, or of a cmd that runs inside it.
// It is "" if that cannot be read.
func CmdFolder(pid int) string {
	for _, p := range descend(pid) {
		if p.name == "cmd" {
			pid = p.pid
		}
	}
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_INFORMATION|windows.PROCESS_VM_READ, false, uint32(pid))
	if err != nil {
		return ""
	}
	defer func() { _ = windows.CloseHandle(process) }()
	return processFolder(process)
}

// processFolder follows the process's environment block to its parameters, and those to the path.
// Addresses in the other process are kept as numbers, since Go's collector would follow a pointer.
func processFolder(process windows.Handle) string {
	var basic struct {
		_, peb uintptr // PROCESS_BASIC_INFORMATION
		_      [4]uintptr
	}
	if windows.NtQueryInformationProcess(process, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil) != nil {
		return ""
	}
	var parameters uintptr
	if !readMemory(process, basic.peb+unsafe.Offsetof(windows.PEB{}.ProcessParameters), &parameters, 1) {
		return ""
	}
	var path struct {
		size, _ uint16 // UNICODE_STRING, whose size is in bytes
		address uintptr
	}
	if !readMemory(process, parameters+unsafe.Offsetof(windows.RTL_USER_PROCESS_PARAMETERS{}.CurrentDirectory), &path, 1) {
		return ""
	}
	text := make([]uint16, path.size/2)
	if len(text) == 0 || !readMemory(process, path.address, &text[0], len(text)) {
		return ""
	}
	return filepath.Clean(windows.UTF16ToString(text))
}

// readMemory copies count values from an address in another process.
func readMemory[T any](process windows.Handle, address uintptr, into *T, count int) bool {
	size := unsafe.Sizeof(*into) * uintptr(count)
	return windows.ReadProcessMemory(process, address, (*byte)(unsafe.Pointer(into)), size, nil) == nil
}

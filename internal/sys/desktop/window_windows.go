package desktop

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"
)

// open does without os/exec, which always hands the new process standard files in place of its console's.
// The program inherits our environment, and so all that it Needs.
func (w Window) open() (<-chan error, error) {
	line, err := windows.UTF16PtrFromString(windows.ComposeCommandLine(w.Args))
	if err != nil {
		return nil, err
	}
	startup := windows.StartupInfo{Flags: windows.STARTF_USESHOWWINDOW, ShowWindow: windows.SW_SHOWNOACTIVATE}
	startup.Cb = uint32(unsafe.Sizeof(startup))
	var process windows.ProcessInformation
	start := func(flags uint32) error {
		return windows.CreateProcess(nil, line, nil, nil, false, windows.CREATE_NEW_CONSOLE|flags, nil, nil, &startup, &process)
	}
	// The window should outlive a job object that a client keeps its server in, where the job allows that.
	err = start(windows.CREATE_BREAKAWAY_FROM_JOB)
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		err = start(0)
	}
	if err != nil {
		return nil, err
	}
	return nil, errors.Join(windows.CloseHandle(process.Thread), windows.CloseHandle(process.Process))
}

package ptyproc

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	// killed is the exit code of the processes that we end: what SIGKILL gives on Unix.
	killed = 137
	// exitPoll is how often a killed job is counted; ending a process takes Windows a moment.
	exitPoll = 10 * time.Millisecond
)

// A job holds a program and all that it starts. They end with it, even if this process is killed.
type job struct {
	mu     sync.Mutex
	handle windows.Handle // 0 once it is closed
}

func newJob() (*job, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	// A process may ask to leave, as the holder of a session started from this one does.
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	err = withAddress(&limits, func(address uintptr, size uint32) error {
		_, err := windows.SetInformationJobObject(handle, windows.JobObjectExtendedLimitInformation, address, size)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(handle))
	}
	return &job{handle: handle}, nil
}

// withAddress keeps a value in place for a call that takes its address as a number.
func withAddress[T any](value *T, call func(address uintptr, size uint32) error) error {
	var pin runtime.Pinner
	pin.Pin(value)
	defer pin.Unpin()
	return call(uintptr(unsafe.Pointer(value)), uint32(unsafe.Sizeof(*value)))
}

// adopt puts a suspended process in the job, and lets it run.
func (j *job) adopt(process windows.Handle, pid int) error {
	if err := windows.AssignProcessToJobObject(j.handle, process); err != nil {
		return fmt.Errorf("putting the shell in a job object: %w", err)
	}
	if err := resume(pid); err != nil {
		return fmt.Errorf("resuming the shell: %w", err)
	}
	return nil
}

// resume has to look for the process's thread, since ConPty.Spawn closes its handle.
func resume(pid int) error {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(snapshot, &entry); err == nil; err = windows.Thread32Next(snapshot, &entry) {
		if int(entry.OwnerProcessID) != pid {
			continue
		}
		thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
		if err != nil {
			return err
		}
		suspensions, err := windows.ResumeThread(thread)
		if err := errors.Join(err, windows.CloseHandle(thread)); err != nil || suspensions > 0 {
			return err
		}
	}
	return err
}

// accounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type accounting struct {
	_               [4]int64  // times
	_               [2]uint32 // page faults, and processes ever
	activeProcesses uint32
	_               uint32 // processes ended by a limit
}

// active counts the processes in the job.
func (j *job) active() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	var counts accounting
	if j.handle != 0 { // 0 would mean the job that we are in ourselves
		_ = withAddress(&counts, func(address uintptr, size uint32) error { // a failure counts none
			return windows.QueryInformationJobObject(j.handle, windows.JobObjectBasicAccountingInformation, address, size, nil)
		})
	}
	return int(counts.activeProcesses)
}

// kill ends every process in the job, and waits for them. One that is stuck in a driver outlasts the wait.
func (j *job) kill() {
	j.mu.Lock()
	_ = windows.TerminateJobObject(j.handle, killed) // closing the job ends them too
	j.mu.Unlock()
	for start := time.Now(); j.active() > 0 && time.Since(start) < hangUpGrace; {
		time.Sleep(exitPoll)
	}
}

func (j *job) close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	handle := j.handle
	j.handle = 0
	return windows.CloseHandle(handle)
}

package tty

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func kinfoOnTerminal(device uint64) []kinfo { return kernProc("kern.proc.tty", int(int32(device))) }

func kinfoOfAll() []kinfo { return kernProc("kern.proc.all") }

func kinfoOf(pid int) (kinfo, bool) {
	record, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return kinfo{}, false
	}
	return newKinfo(record), true
}

func kernProc(name string, args ...int) []kinfo {
	records, _ := unix.SysctlKinfoProcSlice(name, args...) // callers treat an empty list as a job that cannot be seen
	all := make([]kinfo, len(records))
	for i := range records {
		all[i] = newKinfo(&records[i])
	}
	return all
}

func newKinfo(record *unix.KinfoProc) kinfo {
	const (
		stopped  = 4  // SSTOP in <sys/proc.h>
		zombie   = 5  // SZOMB in <sys/proc.h>
		noDevice = -1 // NODEV in <sys/param.h>
	)
	p := kinfo{
		pid:     int(record.Proc.P_pid),
		parent:  int(record.Eproc.Ppid),
		group:   int(record.Eproc.Pgid),
		front:   int(record.Eproc.Tpgid),
		zombie:  record.Proc.P_stat == zombie,
		stopped: record.Proc.P_stat == stopped,
		name:    unix.ByteSliceToString(record.Proc.P_comm[:]),
	}
	if record.Eproc.Tdev != noDevice {
		p.device = uint64(uint32(record.Eproc.Tdev))
	}
	return p
}

// rawProcArgs returns nil for another user's process, and for one that has ended.
func rawProcArgs(pid int) []byte {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid)
	return raw
}

// devicePath names a pty, or returns "".
func devicePath(device uint64) string {
	path := fmt.Sprintf("/dev/ttys%03d", unix.Minor(device))
	if found, ok := deviceAt(path); !ok || found != device {
		return ""
	}
	return path
}

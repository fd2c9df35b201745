//go:build !macview

package tty

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// maxWatched bounds the look at what one call waits on. A server may watch a hundred thousand sockets.
const maxWatched = 1024

// The calls that amd64 kept and arm64 never had, so that x/sys cannot name them for both.
const (
	amd64Poll      = 7
	amd64Select    = 23
	amd64EpollWait = 232
)

// jobInput asks the kernel which call each thread of the job is blocked in.
func jobInput(members []proc, device uint64) Input {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return Unknown
	}
	input := Working
	for _, p := range members {
		if p.state == 'T' || p.state == 't' {
			continue // stopped, though it still shows its last call
		}
		for _, dir := range p.tasks() {
			switch seen := (thread{dir, device}).input(); {
			case seen == Reading:
				return Reading
			case seen == Polling, seen == Unknown && input == Working:
				input = seen
			}
		}
	}
	return input
}

// A thread is a folder under /proc/PID/task, and the terminal that it might be waiting for.
type thread struct {
	dir    string
	device uint64
}

func (t thread) input() Input {
	text, err := readText(t.dir+"/syscall", maxProcFile)
	if err != nil {
		if errors.Is(err, unix.ESRCH) || errors.Is(err, fs.ErrNotExist) && unix.Access(t.dir, unix.F_OK) != nil {
			return Working // it has just ended
		}
		return Unknown
	}
	fields := strings.Fields(text) // the call's number and arguments, or "running", or -1 outside a call
	if len(fields) < 3 {
		return Working
	}
	call, first, second := number(fields[0]), hex(fields[1]), hex(fields[2])
	on := func(amd64Call int) bool { return runtime.GOARCH == "amd64" && call == amd64Call }

	var watched []int
	switch {
	case slices.Contains([]int{unix.SYS_READ, unix.SYS_READV, unix.SYS_PREADV2, unix.SYS_SPLICE}, call):
		return t.reading(first)
	case call == unix.SYS_SENDFILE:
		return t.reading(second)
	case call == unix.SYS_PSELECT6 || on(amd64Select):
		watched, err = t.selected(second, first)
	case call == unix.SYS_PPOLL || on(amd64Poll):
		watched, err = t.polled(first, second)
	case call == unix.SYS_EPOLL_PWAIT || call == unix.SYS_EPOLL_PWAIT2 || on(amd64EpollWait):
		watched = []int{int(int32(first))}
	}
	switch {
	case err != nil:
		return Unknown
	case t.includesTerminal(watched, 2):
		return Polling
	}
	return Working
}

func hex(text string) uint64 {
	n, _ := strconv.ParseUint(strings.TrimPrefix(text, "0x"), 16, 64) // the kernel wrote it
	return n
}

func (t thread) reading(fd uint64) Input {
	if t.includesTerminal([]int{int(int32(fd))}, 0) {
		return Reading
	}
	return Working
}

// includesTerminal looks among descriptors, and into epoll sets among them up to a depth.
func (t thread) includesTerminal(fds []int, depth int) bool {
	for _, fd := range fds {
		link := t.dir + "/fd/" + strconv.Itoa(fd)
		// The name comes first, because stat can hang on a file of a network mount.
		target, _ := os.Readlink(link) // a closed descriptor is not the terminal
		if strings.HasPrefix(target, "/dev/") {
			controlling := unix.Mkdev(5, 0) // /dev/tty
			if device, ok := deviceAt(link); ok && (device == t.device || device == controlling) {
				return true
			}
		} else if target == "anon_inode:[eventpoll]" && depth > 0 && t.includesTerminal(t.epolled(fd), depth-1) {
			return true
		}
	}
	return false
}

// selected returns the descriptors in select's read set.
func (t thread) selected(address, count uint64) ([]int, error) {
	n := int(min(uint32(count), maxWatched))
	set, err := t.memory(address, (n+7)/8)
	var fds []int
	for fd := range min(n, len(set)*8) {
		if set[fd/8]&(1<<(fd%8)) != 0 {
			fds = append(fds, fd)
		}
	}
	return fds, err
}

// polled returns the descriptors that poll's array asks to read.
func (t thread) polled(address, count uint64) ([]int, error) {
	const pollfdSize = 8 // int fd; short events, revents
	array, err := t.memory(address, int(min(count, maxWatched))*pollfdSize)
	var fds []int
	for entry := range slices.Chunk(array, pollfdSize) {
		if wantsInput(uint64(binary.NativeEndian.Uint16(entry[4:]))) {
			fds = append(fds, int(int32(binary.NativeEndian.Uint32(entry))))
		}
	}
	return fds, err
}

// epolled returns the descriptors that an epoll set asks to read, from lines such as "tfd: 17 events: 19 data: 11".
func (t thread) epolled(fd int) []int {
	const lineBytes = 128
	text, _ := readText(t.dir+"/fdinfo/"+strconv.Itoa(fd), maxWatched*lineBytes) // a closed set watches nothing
	var fds []int
	for line := range strings.Lines(text) {
		if f := strings.Fields(line); len(f) > 4 && f[0] == "tfd:" && wantsInput(hex(f[3])) {
			fds = append(fds, number(f[1]))
		}
	}
	return fds[:min(len(fds), maxWatched)]
}

// wantsInput reads the events of poll or epoll, which share their bits.
func wantsInput(events uint64) bool { return events&(unix.EPOLLIN|unix.EPOLLRDNORM) != 0 }

// memory returns size bytes of the process's memory, or none.
func (t thread) memory(address uint64, size int) ([]byte, error) {
	if address == 0 || size == 0 {
		return nil, nil // a common way to sleep
	}
	fd, err := unix.Open(t.dir+"/mem", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer closeFD(fd)
	data := make([]byte, size)
	if n, err := unix.Pread(fd, data, int64(address)); n != size {
		return nil, errors.Join(unix.EIO, err)
	}
	return data, nil
}

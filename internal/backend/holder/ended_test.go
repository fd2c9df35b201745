package holder

import (
	"errors"
	"os"
	"strconv"
	"testing"
	"time"

	"termbridge/internal/files/home"
)

func TestOnlyTheNewestEndedFoldersAreKept(t *testing.T) {
	dirs := home.Under(t.TempDir())
	f := folderOf(dirs, "a.b")
	const last = maxRetired + 3
	for pid := 1; pid <= last; pid++ {
		f.retire(dirs)
		err := errors.Join(os.MkdirAll(string(f), 0o700), os.WriteFile(f.file(lockFile), nil, 0o600), os.WriteFile(f.file(pidFile), []byte(strconv.Itoa(pid)), 0o600))
		f.recordEnding(ending{Status: status{Closed: true, Exit: &pid}})
		at := time.Now().Add(time.Duration(pid-last) * time.Second)
		err = errors.Join(err, os.Chtimes(f.file(endedFile), at, at))
		if err != nil {
			t.Fatal(err)
		}
	}
	all := AllEnded(dirs, func(string, int) bool { return false })
	if len(all) != maxRetired+1 {
		t.Fatalf("%d are kept", len(all))
	}
	for i, r := range all {
		if pid := last - maxRetired + i; r.Name != "a.b" || r.Holder != pid || *r.Status.Exit != pid {
			t.Errorf("in place of %d there is %+v", pid, r)
		}
	}
}

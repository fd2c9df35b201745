package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// A Variant is a way to build termbridge for a test.
type Variant struct {
	// Checked looks for goroutines that are left at the end and, with TERMBRIDGE_TEST_RACE set, for races. That makes
	// a program several times slower, so it is for tests of concurrent work, and not for those that vary a shell.
	Checked bool
	// MacView sees no more of a job than macOS shows.
	MacView bool
}

// Binary returns the termbridge executable: TERMBRIDGE_TEST_BINARY, or else a fresh build.
func (v Variant) Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("TERMBRIDGE_TEST_BINARY"); path != "" {
		return path
	}
	race := os.Getenv("TERMBRIDGE_TEST_RACE")
	b := build{pkg: ".", name: "termbridge", folder: "bin", race: race == "all"}
	if v.Checked {
		b.pkg, b.folder, b.race = "./internal/test/testenv/leakcheck", "bin-checked", race != ""
	}
	if v.MacView {
		b.tags, b.folder = "macview", b.folder+"-mac"
	}
	return b.path(t)
}

// Binary returns the plain Variant.
func Binary(t testing.TB) string {
	t.Helper()
	return Variant{}.Binary(t)
}

// Build returns the executable of another main package of this module.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	return build{pkg: pkg, name: filepath.Base(pkg), folder: "bin"}.path(t)
}

// A build is kept in a folder of .cache, so that test packages share one copy.
type build struct {
	pkg, name, folder, tags string
	race                    bool
}

var builds sync.Map

// startEnv is the environment before any test moved HOME, which Go's caches hang on.
var startEnv = os.Environ()

func (b build) path(t testing.TB) string {
	t.Helper()
	once, _ := builds.LoadOrStore(b, sync.OnceValues(b.run))
	path, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func (b build) run() (string, error) {
	args := []string{"build", "-tags", b.tags, "-buildvcs=false", "-ldflags=-w"} // each spares time
	if b.race {
		args, b.folder = append(args, "-race"), b.folder+"-race"
	}
	path := filepath.Join(Root(), ".cache", b.folder, b.name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	// Each test package is a process, and go build takes a second even to find nothing to do.
	stamp, run := path+".run", os.Getenv("TERMBRIDGE_TEST_RUN") // set anew by each "make test"
	if last, _ := os.ReadFile(stamp); run != "" && string(last) == run {
		return path, nil
	}
	cmd := exec.Command("go", append(args, "-o", path, b.pkg)...)
	cmd.Dir, cmd.Env = Root(), startEnv
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", b.pkg, err, out)
	}
	return path, os.WriteFile(stamp, []byte(run), 0o600)
}

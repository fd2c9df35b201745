package mask

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/files/home"
	"termbridge/internal/shell"
	"termbridge/internal/text/transcript"
)

const secret = "Vt4nB8xQ1zK6mW3rJ9pL2cY7hD5gS0fA"

// knowing returns a Masker that has been shown text.
func knowing(text string) Masker {
	m := Masker{known: newKnown()}
	m.Text(text)
	return m
}

func TestKnownValueInAnyForm(t *testing.T) {
	m := knowing("APP_SECRET=" + secret)
	for text, want := range map[string]string{
		secret:                   "[masked]",
		"x" + secret[3:15] + "…": "x[masked]…",
		secret[3:14]:             secret[3:14],
		"a " + secret[:7] + "\n" + secret[7:14] + " b":           "a [masked]\n[masked] b",
		"  1\t" + secret[:8] + "\n  2\t" + secret[8:16]:          "  1\t[masked]\n  2\t[masked]",
		"  7 │ " + secret[:9] + " │\n    │ " + secret[9:] + " │": "  7 │ [masked] │\n    │ [masked] │",
		"<" + secret[5:20] + "\n2nd":                             "<[masked]\n2nd",
		secret[:6] + "\n\n" + secret[6:12]:                       secret[:6] + "\n\n" + secret[6:12],
	} {
		if got, count := m.Text(text); got != want || count != min(strings.Count(want, Placeholder), 1) {
			t.Errorf("%q became %q, counting %d", text, got, count)
		}
	}
	if got, count := m.Text(secret + "\n" + secret + secret); got != "[masked]\n[masked][masked]" || count != 3 {
		t.Errorf("three in a row became %q, counting %d", got, count)
	}
}

func TestEveryPieceOfARandomValueIsHidden(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		for _, value := range madeUp("«key»", r) {
			m := knowing("API_KEY=" + value)
			for piece := range slices.Chunk([]byte(value[r.IntN(pieceLength):]), pieceLength) {
				if got, _ := m.Text(string(piece)); len(piece) == pieceLength && got != Placeholder {
					t.Errorf("of %s, %s became %s", value, piece, got)
				}
			}
		}
	}
}

func TestWhatOtherTextHoldsIsNotLearned(t *testing.T) {
	key, _ := keyLines(300, nil)
	for shown, text := range map[string]string{
		"DB_PASSWORD=postgres-development":            "postgres-development",
		"DB_PASSWORD=my-k8s-cluster-2024":             "my-k8s-cluster-2024",
		"JWT_SECRET=superSecretValue123":              "superSecretValue123",
		"API_KEY=0123456789abcdef0123456789abcdef":    `digits = "0123456789abcdef"`,
		"API_KEY=sk" + "-ant-api03-" + secret:         `strings.HasPrefix(key, "sk-ant-api03-")`,
		"SECRET_KEY=django-insecure-" + secret:        "django-insecure-",
		"API_KEY=" + secret + strings.Repeat("0", 16): strings.Repeat("0", 40),
		strings.Join(key, "\n"):                       "ssh-rsa AAAAB3" + key[1] + " me\n-----BEGIN CERTIFICATE-----\n" + key[2] + "\n" + key[3],
	} {
		if got, _ := knowing(shown).Text(text); got != text {
			t.Errorf("after %.40q, %q became %q", shown, text, got)
		}
	}
}

func TestKnownHeaderLeavesNoTokenHalfShown(t *testing.T) {
	const header = "ey" + "JhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9."
	if got, _ := knowing(header + filler(30) + "." + filler(43)).Text(header + secret + "." + secret); got != Placeholder {
		t.Errorf("the second token became %q", got)
	}
}

func newSession(t testing.TB, root, name string) string {
	dir := filepath.Join(root, name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	return dir
}

func hides(s *Store, text string) bool {
	_, count := s.Masker().Text(text)
	return count > 0
}

func TestValuesAreSharedAndGoWithTheSession(t *testing.T) {
	dirs := home.Under(t.TempDir())
	dir := newSession(t, dirs.Panes(), "one")
	first, second := Open(dirs, false), Open(dirs, false)
	if hides(second, secret) || !hides(first, "API_KEY="+secret) {
		t.Fatal("only the value with its name is a secret at first")
	}
	first.Save(dir)
	if !hides(second, secret) || !hides(Open(dirs, false), secret) || hides(Open(dirs, true), secret) {
		t.Error("a running server and a new one are to hide it, unless masking is off")
	}
	path := filepath.Join(dir, fingerprintsFile)
	stored, _ := os.ReadFile(path)
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 || strings.Contains(string(stored), secret[:4]) {
		t.Errorf("the file is %v (%v), and holds %q", info, err, stored)
	}
	if err := os.RemoveAll(dir); err != nil || hides(Open(dirs, false), secret) {
		t.Errorf("it outlasted its session: %v", err)
	}
}

func TestWhatIsLearnedIsBounded(t *testing.T) {
	dirs := home.Under(t.TempDir())
	dir, s, r := newSession(t, dirs.Sessions(), "main"), Open(dirs, false), rand.New(rand.NewPCG(5, 6))
	variables := "PWD=/home/" + filler(20) + "\x00BUILD_KEY_ID=" + filler(20) + "\x00stripeSecret=" + secret + "\x00"
	for path, text := range map[string]string{shell.Hook{Dir: dir}.VariablesFile(): variables, filepath.Join(dir, fingerprintsFile): "cut"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var last string
	for range 4 {
		values := randomValues(r, mostKnown/3/(len(secret)-pieceLength))
		last = values[len(values)-1]
		s.Masker().known.learn(values)
		s.Save(dir)
	}
	file, err := os.ReadFile(filepath.Join(dir, fingerprintsFile))
	if stored := len(decode(file)); err != nil || stored > mostKnown || len(s.known.pieces) > mostKnown {
		t.Errorf("%d fingerprints are stored, and %d in memory", stored, len(s.known.pieces))
	}
	if !hides(s, secret) || hides(s, filler(20)) || !hides(Open(dirs, false), last) {
		t.Error("the secret variable and the latest value are to stay known, and no other variable")
	}
	if left, _ := os.ReadFile(shell.Hook{Dir: dir}.VariablesFile()); strings.Trim(string(left), "\x00") != "" || !hides(Open(dirs, false), secret) {
		t.Errorf("a new server is to know the variable from its fingerprints alone, and the file holds %q", left)
	}
}

func randomValues(r *rand.Rand, n int) (values []string) {
	for range n {
		values = append(values, fmt.Sprintf("%016x%016X", r.Uint64(), r.Uint64()))
	}
	return values
}

func TestLinesDrawnOverEachOther(t *testing.T) {
	for file, hidden := range map[string]string{
		"APP_SECRET=" + secret + "\rPORT=80\r":                             secret[20:],
		"APP_SECRET=" + secret + "\rURL=http://localhost:3000/callback/\r": secret[26:],
		"A=1\rDB_PASSWORD=hunter2\rDEBUG=true\rB=2\r":                      "hunter2",
		"DB_\x1b[31mPASSWORD\x1b[m=swordfish\rHOST=localhost\r\r\n":        "ordfish",
	} {
		for _, size := range []int{1, 20, len(file)} {
			dirs := home.Under(t.TempDir())
			o, drawn := Overdrawn{Dir: newSession(t, dirs.Sessions(), "main")}, ""
			for output := range slices.Chunk([]byte(file), size) {
				o.Read(output)
			}
			for line := range strings.SplitSeq(strings.TrimSpace(colour.ReplaceAllString(file, "")), "\r") {
				drawn = line + drawn[min(len(line), len(drawn)):]
			}
			if got, _ := Open(dirs, false).Masker().Text(drawn); !strings.Contains(drawn, hidden) || !strings.HasSuffix(got, Placeholder) || strings.Contains(got, hidden[:4]) {
				t.Errorf("%q, read %d bytes at a time, became %q", drawn, size, got)
			}
		}
	}
}

func TestRefusalOutlastsTheServer(t *testing.T) {
	dirs := home.Under(t.TempDir())
	s := Open(dirs, false)
	if s.Shown(0); s.WritesBack(Placeholder) {
		t.Error("it refused before any mask was shown")
	}
	if s.Shown(1); !Open(dirs, false).WritesBack("a="+Placeholder) || s.WritesBack("[m]asked") || Open(dirs, true).WritesBack(Placeholder) {
		t.Error("a new server is to refuse the mask alone, unless masking is off")
	}
}

// BenchmarkEveryLine is the worst case for known values: all of a flood is masked, as for the watch page's view of an output.
func BenchmarkEveryLine(b *testing.B) {
	var flood strings.Builder
	for i := 0; flood.Len() < 4<<20; i++ {
		fmt.Fprintf(&flood, "ok  \texample.com/app/internal/server/handler%d\t0.%03ds\n", i, i%1000)
	}
	for _, n := range []int{0, 1000} {
		m := Masker{known: newKnown()}
		m.known.learn(randomValues(rand.New(rand.NewPCG(1, 1)), n))
		b.Run(fmt.Sprint(n, " values"), func(b *testing.B) {
			b.SetBytes(int64(flood.Len()))
			for b.Loop() {
				for line := range m.Lines(transcript.Of(flood.String())) {
					line.Masked()
				}
			}
		})
	}
}

// BenchmarkMasker is what each result pays to hear of what other sessions have learned.
func BenchmarkMasker(b *testing.B) {
	dirs := home.Under(b.TempDir())
	for i := range 20 {
		if err := os.WriteFile(shell.Hook{Dir: newSession(b, dirs.Sessions(), fmt.Sprint(i))}.VariablesFile(), nil, 0o600); err != nil {
			b.Fatal(err)
		}
	}
	s := Open(dirs, false)
	for b.Loop() {
		s.Masker()
	}
}

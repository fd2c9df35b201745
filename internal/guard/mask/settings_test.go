package mask

import (
	"bufio"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// The two sets in testdata are made up and model-labelled. A line there is one case, and ¶ breaks it in two.

func cases(t *testing.T, name string) (all []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(strings.NewReader(string(text))); lines.Scan(); {
		all = append(all, strings.ReplaceAll(lines.Text(), "¶", "\n"))
	}
	return all
}

// madeUp returns values for a case's slot: «key» is made by a machine, «word» by either,
// and «any» may also hold punctuation.
func madeUp(slot string, r *rand.Rand) []string {
	random := func(alphabet string, n int) string {
		b := make([]byte, n)
		for i := range b {
			b[i] = alphabet[r.IntN(len(alphabet))]
		}
		return string(b)
	}
	const hex, alphanumeric = "0123456789abcdef", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	values := []string{
		random(hex, 32), random(hex, 64), random(alphanumeric, 24), random(alphanumeric, 40), random(alphanumeric+"+/", 43) + "=",
		random(alphanumeric, 1) + random(alphanumeric+"-_", 42), random(hex, 8) + "-" + random(hex, 4) + "-4" + random(hex, 3) + "-" + random(hex, 12),
	}
	if slot != "«key»" {
		values = append(values, "hunter2", "swordfish", "Summer2024", "correct-horse-battery", "s3cr3t_pw", "48151623", "supersecret", "pässwört9")
	}
	if slot == "«any»" {
		values = append(values, "Tr0ub4dor&3", "p@ss/w0rd!", "x9$kL#2m^q", "a(8Zq*7)w]", "Pa$$w0rd", "!Qw3rty%", "v3ry.s3cret.th1ng")
	}
	return values
}

// fill returns a case's slot and the values to try in it. A slot with any other text stands for that text.
func fill(form string, r *rand.Rand) (slot string, values []string) {
	slot = form[strings.Index(form, "«") : strings.Index(form, "»")+len("»")]
	if slot == "«key»" || slot == "«word»" || slot == "«any»" {
		return slot, madeUp(slot, r)
	}
	return slot, []string{strings.Trim(slot, "«»")}
}

func TestNoLeak(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	total := 0
	for _, form := range cases(t, "secrets.txt") {
		slot, values := fill(form, r)
		for _, value := range values {
			for _, end := range []string{"", "\r\nnext"} {
				check(t, strings.Replace(form, slot, value, 1)+end, strings.Replace(form, slot, Placeholder, 1)+end, 1)
			}
			total++
		}
	}
	t.Logf("%d secrets", total)
}

func TestCodeAndPlaceholdersStayWhole(t *testing.T) {
	for _, text := range cases(t, "harmless.txt") {
		check(t, text, text, 0)
	}
}

var tree = flag.String("tree", "", "a folder in which TestListMasks lists every line that is masked")

// TestListMasks measures false masks. Whether each line that it lists holds a secret is for its reader to say.
func TestListMasks(t *testing.T) {
	if *tree == "" {
		t.Skip("give -tree")
	}
	total, changed := 0, 0
	err := filepath.WalkDir(*tree, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.Contains(path, "/.cache/") || strings.Contains(path, "/.git/") {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil || !utf8.Valid(data) {
			return err
		}
		masked, _ := Masker{known: newKnown()}.Text(string(data))
		before, after := strings.Split(string(data), "\n"), strings.Split(masked, "\n")
		total += len(before) - 1
		for i := range before {
			if before[i] != after[i] {
				changed++
				from := max(strings.Index(after[i], Placeholder)-80, 0)
				fmt.Printf("%s:%d: %.200s\n", path, i+1, strings.TrimSpace(before[i][from:]))
			}
		}
		return nil
	})
	if err != nil || total == 0 {
		t.Fatalf("read %d lines: %v", total, err)
	}
	fmt.Printf("%d of %d lines were masked\n", changed, total)
}

func TestFullRowDoesNotSwallowTheNext(t *testing.T) {
	for _, next := range []string{"PORT=3000", "  port: 3000", "$", "me@box:~$ "} {
		rows, count := Masker{}.Rows([]string{"DB_PASSWORD=" + filler(30), next}, 42)
		if got := strings.Join(rows, "\n"); got != "DB_PASSWORD="+Placeholder+"\n"+next || count != 1 {
			t.Errorf("counted %d in %q", count, got)
		}
	}
}

func TestCommandAndItsOutput(t *testing.T) {
	if got, count := (Masker{}).Command("DB_PASSWORD=secret flyway"); got != "DB_PASSWORD=[masked] flyway" || count != 1 {
		t.Errorf("counted %d in %q", count, got)
	}
	for command, want := range map[string]string{
		"heroku auth:token": Placeholder, "cat /run/secrets/db": Placeholder, "vault kv get -field password app": Placeholder,
		"printenv MAILGUN_KEY": Placeholder, `cd app && echo "${SECRET_KEY_BASE}"`: Placeholder, "Write-Output $env:DB_PASS": Placeholder,
		"echo $BUILD_ID": secret, "echo $API_TOKEN | sha1sum": secret, "cat id.txt": secret, "git log -1 --format=%H token": secret,
	} {
		if got, _ := (Masker{}).OutputOf(command).Text(secret); got != want {
			t.Errorf("%s printed %q, want %q", command, got, want)
		}
	}
}

func TestTokenBehindALongOne(t *testing.T) {
	check(t, `OAuthHandler("`+filler(100)+`", "`+filler(40)+`")`, `OAuthHandler("[masked]", "[masked]")`, 2)
}

func TestChangedValue(t *testing.T) {
	check(t, `  ~ password = "hunter2" -> "swordfish" # forces replacement`, `  ~ password = "[masked]" -> "[masked]" # forces replacement`, 2)
}

// Pieces of the cases, spliced at random, have every quote and bracket left open.
func TestAnyJumbleIsMasked(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	all := slices.Concat(cases(t, "secrets.txt"), cases(t, "harmless.txt"), tokens, []string{begin, end, Placeholder, "\n", "\r"})
	m := Masker{known: newKnown()}
	for range *jumbles {
		var text string
		for range 1 + r.IntN(4) {
			piece := strings.NewReplacer("«any»", "a'b\\", "«key»", secret, "«word»", "abc").Replace(all[r.IntN(len(all))])
			text += []string{piece, piece[:r.IntN(len(piece))], piece[r.IntN(len(piece)):], piece + "\n"}[r.IntN(4)]
		}
		rows := strings.Split(text, "\n")
		if masked, _ := m.Rows(rows, len(rows[0])); strings.Count(strings.Join(masked, "\n"), "\n") != len(rows)-1 {
			t.Fatalf("%q became %q", text, masked)
		}
		overdrawnIn(strings.ReplaceAll(text, "\n", "\r"))
	}
}

var jumbles = flag.Int("jumbles", 2000, "how many random texts TestAnyJumbleIsMasked tries")

package mask

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/text/transcript"
)

// Secrets here are made up and put together in pieces, so that no scanner takes them for real.

func filler(n int) string { return strings.Repeat("Ab3dE6gH9jK2mN5pQ8sT", n/20+1)[:n] }

var tokens = []string{
	"AK" + "IA" + strings.ToUpper(filler(16)), "AS" + "IA" + strings.ToUpper(filler(16)),
	"gh" + "p_" + filler(36), "gh" + "s_" + filler(36), "github" + "_pat_" + filler(22) + "_" + filler(59),
	"gl" + "pat-" + filler(20), "xo" + "xb-1234567890-1234567890-" + filler(24), "py" + "pi-AgE" + filler(60),
	"sk" + "-" + filler(48), "sk" + "-ant-api03-" + filler(90), "sk" + "-proj-" + filler(30) + "_" + filler(30),
	"sk" + "_live_" + filler(24), "wh" + "sec_" + filler(32), "AI" + "za" + filler(35), "ya" + "29." + filler(60),
	"np" + "m_" + filler(36), "h" + "f_" + filler(34), "dckr" + "_pat_" + filler(27), "do" + "p_v1_" + strings.Repeat("a1", 32),
	"S" + "G." + filler(22) + "." + filler(43), "hv" + "s." + filler(24), "AGE-SECRET" + "-KEY-1" + strings.ToUpper(filler(58)),
	"ey" + "J" + filler(30) + ".ey" + "J" + filler(60) + "." + filler(43),
	"gh" + "s_123456_ey" + "J" + filler(30) + ".ey" + "J" + filler(60) + "." + filler(43),
	"AB" + "SK" + filler(120) + "==", "bedrock-api" + "-key-" + filler(200), "abc8" + "Q~" + filler(20) + "~._" + filler(11),
	"gl" + "cbt-64_" + filler(20), "gl" + "oas-" + filler(64), "gl" + "agent-" + filler(50), "gl" + "ft-" + filler(20),
	"gl" + "soat-" + filler(20), "gl" + "imt-" + filler(25), "hv" + "b." + filler(140), "A" + "Q." + filler(50), "1/" + "/0" + filler(60),
	"shp" + "ca_" + strings.Repeat("a1", 16), "shp" + "pa_" + strings.Repeat("a1", 16), "xo" + "xc-1234567890-" + filler(40),
	"dckr" + "_oat_" + filler(32), "AGE-SECRET" + "-KEY-PQ-1" + strings.ToUpper(filler(58)),
}

// Each of these has one secret, at %s.
var settings = map[string]string{
	"AWS_SECRET_ACCESS_KEY=%s":                    filler(19) + "/" + filler(20),
	"aws_secret_access_key = %s":                  filler(40),
	"aws configure set aws_secret_access_key %s":  filler(40),
	`  "SecretAccessKey": "%s",`:                  filler(40),
	"export AWS_SESSION_TOKEN='%s'":               filler(200) + "==",
	"AccountName=a;AccountKey=%s;Suffix=b":        filler(86) + "==",
	"> Authorization: Bearer %s":                  "opaque-token",
	`{"authorization": "Basic %s"}`:               filler(14) + "==",
	"sent bearer %s twice":                        filler(32),
	"Authorization: Bearer %s\r":                  tokens[len(tokens)-1],
	"postgres://app:%s@db:5432/app":               "hunter2",
	"redis://:%s@cache":                           "p@ss:w#rd",
	"smtp://me@example.com:%s@mail.example.com":   "1234",
	"https://x-access-token:%s@example.com/r.git": tokens[2],
	"https://hooks.slack" + ".com/services/%s":    "T0000/B0000/" + filler(24),
}

func check(t *testing.T, text, want string, count int) {
	t.Helper()
	if got, n := (Masker{}).Text(text); got != want || n != count {
		t.Errorf("from %q got %d: %q, want %d: %q", text, n, got, count, want)
	}
	if again, n := (Masker{}).Text(want); again != want || n != 0 {
		t.Errorf("masking again found %d:\n%s", n, again)
	}
}

func TestTokens(t *testing.T) {
	for _, token := range tokens {
		for _, format := range []string{"%s", "KEY=%s", `{"key": "%s"},`, "one\nthé %s.\nthree\n"} {
			check(t, fmt.Sprintf(format, token), fmt.Sprintf(format, Placeholder), 1)
		}
	}
	check(t, strings.Join(tokens, " "), strings.TrimSpace(strings.Repeat(Placeholder+" ", len(tokens))), len(tokens))
	for format, secret := range settings {
		check(t, fmt.Sprintf(format, secret), fmt.Sprintf(format, Placeholder), 1)
	}
}

const ordinary = `commit 3f2a9c41d07be85566f1a2b3c4d5e6f708192a3b
sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
"integrity": "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg=="
id 123e4567-e89b-12d3-a456-426614174000
task-management-for-very-large-teams sk-learn-tutorial-for-beginners sk-ecdsa-sha2-nistp256@openssh.com
npm_config_user_agent npm_package_devDependencies_typescript ASIAPACIFICSOUTHEASTREGION
the bearer of bad news; Bearer authentication-is-described-here; Authorization: Bearer $TOKEN
git@example.com:a/b.git ssh://git@example.com:22/a http://localhost:3000/@vite/client http://[::1]:80?to=a@b
http://localhost:8080?mail=a@example.com ["http://a:80","b@c"] postgres://app:${PASSWORD}@db https://me:***@host
AWS_SECRET_ACCESS_KEY=$SECRET password: required
-----BEGIN CERTIFICATE-----
MIIBszCCAVmgAwIBAgIUQ2VydGlmaWNhdGVzQXJlUHVibGljMAoGCCqGSM49BAMC
-----END CERTIFICATE-----
`

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"", ordinary,
		"A key starts with " + begin + "\n" + ordinary,
		`pem := "` + begin + `\n" + theBase64EncodedBodyOfTheKey + "\n` + end + `"`,
		"and it ends with\n" + end,
	} {
		check(t, text, text, 0)
	}
}

const begin, end = "-----BEGIN RSA PRIVATE" + " KEY-----", "-----END RSA PRIVATE" + " KEY-----"

// keyLines returns a block of random bytes, and the same with its body masked.
func keyLines(size int, headers map[string]string) (key, masked []string) {
	body := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(body)
	text := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE" + " KEY", Headers: headers, Bytes: body})
	for line := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n") {
		key = append(key, line)
		if line != "" && !strings.Contains(line, " ") {
			line = Placeholder
		}
		masked = append(masked, line)
	}
	return key, masked
}

func TestPrivateKeys(t *testing.T) {
	for _, format := range []string{
		"%[2]s\n", "%[2]s\r\n", "    %[2]s\n", "-%[2]s\n", "%6d\t%s\n", "deploy/key.pem:%d:%s\n", "web-1  | %[2]s\n",
		"\t\"%[2]s\\n\" +\n", "%[2]s$\n", "%[2]s^M$\n", "%[2]s␊\n", "%[2]s<br>\n", "│ %[2]s │\n", "echo '%[2]s' >>key\n",
		`{"log":"%[2]s\n","stream":"stdout","n":%[1]d}` + "\n",
	} {
		show := func(lines []string) (text string) {
			for i, line := range lines {
				text += fmt.Sprintf(format, i+1, line)
			}
			return text
		}
		for _, size := range []int{480, 481, 489, 510} {
			for _, headers := range []map[string]string{nil, {"Proc-Type": "4,ENCRYPTED", "DEK-Info": "AES-128-CBC,00FF00FF00FF00FF00FF00FF00FF00FF"}} {
				key, masked := keyLines(size, headers)
				check(t, "before\n"+show(key)+show(key)+"after", "before\n"+show(masked)+show(masked)+"after", 2)
				check(t, show(key[:7])+"done\n"+ordinary, show(masked[:7])+"done\n"+ordinary, 1)
				check(t, ordinary+show(key[7:]), ordinary+show(masked[7:]), 1)
			}
		}
	}
}

func TestKeyOnOneLine(t *testing.T) {
	key, _ := keyLines(200, nil)
	quoted, _ := json.Marshal(strings.Join(key, "\n") + "\n")
	check(t, string(quoted), `"`+begin+Placeholder+end+`\n"`, 1)
	check(t, strings.Join(key, " "), begin+Placeholder+end, 1)
	check(t, string(quoted[:130])+"… cut", `"`+begin+Placeholder+"… cut", 1)
	check(t, "cut …"+string(quoted[130:]), "cut …"+Placeholder+end+`\n"`, 1)
}

func TestRealKey(t *testing.T) {
	der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		t.Fatal(err)
	}
	text := string(pem.EncodeToMemory(&pem.Block{Type: keyHint, Bytes: der}))
	check(t, text, strings.Replace(text, strings.Split(text, "\n")[1], Placeholder, 1), 1)
}

// Lines masks a batch at a time. Each kind of secret that needs other lines is put across the end of a batch.
func TestLinesAgreeWithText(t *testing.T) {
	key, _ := keyLines(2400, nil)
	for _, secret := range []string{
		strings.Join(key[:40], "\n"), strings.Join(key[9:], "\n"), "- name: DB_PASSWORD\n  value: hunter2", tokens[2][:25] + "\n" + tokens[2][25:],
	} {
		for _, before := range []int{batchSize + surroundings, batchSize + 2*surroundings} {
			plain := strings.Repeat(strings.Repeat("- ", 31)+".\n", (before-len(secret)/2)/64)
			plain += strings.Repeat(" ", before-len(secret)/2-len(plain)) + "\n"
			text := plain + secret + "\n" + plain
			var got strings.Builder
			count := 0
			for line := range (Masker{}).Lines(transcript.Of(text)) {
				masked, n := line.Masked()
				got.WriteString(masked + "\n")
				count += n
			}
			if want, _ := (Masker{}).Text(text); got.String() != want || count != 1 {
				t.Errorf("%.40q after %d bytes: counted %d in %q", secret, before, count, strings.Trim(got.String(), "-. \n"))
			}
		}
	}
}

func TestTokenBrokenByAProgram(t *testing.T) {
	long := "sk" + "-ant-api03-" + filler(90)
	check(t, long[:80]+"\n"+long[80:]+" ok", "[masked]\n[masked] ok", 1)
	check(t, long[:40]+"\n"+long[40:80]+"\n"+long[80:], "[masked]\n[masked]\n[masked]", 1)
	check(t, "the id of the key is "+tokens[0][:18]+"\n"+tokens[0][18:], "the id of the key is [masked]\n[masked]", 1)
	for _, next := range []string{"next", "README.md", "3f2a9c41d07be85566f1a2b3c4d5e6f708192a3b", "PORT=3000"} {
		check(t, long+"\n"+next, "[masked]\n"+next, 1)
	}
}

func TestSecretWrappedOnAScreen(t *testing.T) {
	screen := func(text string) (rows []string) {
		for row := range slices.Chunk([]rune(text), 40) {
			rows = append(rows, string(row))
		}
		return append(rows, "$")
	}
	for _, token := range tokens {
		for indent := 25; indent < 40; indent++ {
			label := strings.Repeat("é", indent) + " "
			rows := screen(label + token + " ok.")
			got, count := (Masker{}).Rows(rows, 40)
			if want := label + Placeholder + " ok.$"; strings.Join(got, "") != want || len(got) != len(rows) || count != 1 {
				t.Fatalf("%q became %q, counting %d", rows, got, count)
			}
		}
	}
	rows := screen(strings.ReplaceAll(ordinary, "\n", " "))
	if got, count := (Masker{}).Rows(rows, 40); !slices.Equal(got, rows) || count != 0 {
		t.Errorf("ordinary text became %q", got)
	}
}

func FuzzSecrets(f *testing.F) {
	key, _ := keyLines(100, nil)
	for _, seed := range append([]string{ordinary, strings.Join(key, "\n"), strings.Join(key, `\n`), strings.Join(key[1:], "\n")}, tokens...) {
		f.Add(seed)
	}
	for format, secret := range settings {
		f.Add(fmt.Sprintf(format, secret))
	}
	f.Fuzz(func(t *testing.T, text string) {
		masked, count := (Masker{}).Text(text)
		if strings.Count(masked, "\n") != strings.Count(text, "\n") {
			t.Fatalf("the lines changed: %q", masked)
		}
		if (count == 0) != (masked == text) && !strings.Contains(text, Placeholder) {
			t.Fatalf("counted %d in %q", count, masked)
		}
		if again, n := (Masker{}).Text(masked); again != masked || n != 0 {
			t.Fatalf("%q became %q", masked, again)
		}
	})
}

func BenchmarkSecrets(b *testing.B) {
	for name, piece := range map[string]string{
		"ordinary": "ok  \texample.com/app/internal/server\t0.012s\n",
		"tests":    "--- PASS: TestLogin/wrong_user (0.01s)\n", "log": "2027-01-02T10:00:00Z INFO user 4211 opened /Users/me/app/src/page.tsx in 12ms\n",
		"build": "cc -O2 -pthread -DVERSION=3 -c /Users/me/app/src/parser.c -o build/parser.o\n",
		"jwt":   "eyJ-", "url": "://a:b", "bearer": "bearer ", "name": "password=", "code": "\ttoken := next(key)\n", "begin": begin, "end": filler(64) + "\n" + end + "\n",
	} {
		for _, size := range []int{100 << 10, 1000 << 10} {
			text := strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Masker{}.Text(text)
				}
			})
		}
	}
}

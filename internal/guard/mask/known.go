package mask

import (
	"maps"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// pieceLength is the shortest piece of a known value that is hidden. Other text holds so much of a random value only by copying it.
	pieceLength = 12
	// longestValue keeps one huge value from pushing out the others.
	longestValue = 8 << 10
	// mostKnown bounds the fingerprints in memory, and in one session's file. It is some 4,000 values of 44 characters.
	mostKnown = 128 << 10
	sieveBits = 8 * mostKnown
)

// A fingerprint is a hash of a piece: any pieceLength bytes in a row of a value. Its lowest bit is the flag commonplace.
// Fingerprints are stored, so the hash must never change.
type fingerprint uint64

// commonplace marks a piece that other text has too, as "sk-ant-api03" is. It is hidden only beside a piece that is not.
const commonplace fingerprint = 1

// word and bit are a fingerprint's place in known.sieve.
func (f fingerprint) word() uint64 { return uint64(f) >> 8 % (sieveBits / 64) }
func (f fingerprint) bit() uint64  { return 1 << (f >> 1 % 64) }

// A window is the last pieceLength bytes of a text.
type window struct {
	older  uint32
	recent uint64
}

func (w *window) push(c byte) {
	w.older, w.recent = w.older<<8|uint32(w.recent>>56), w.recent<<8|uint64(c)
}

func (w window) fingerprint() fingerprint {
	high, low := bits.Mul64(w.recent^0x9e3779b97f4a7c15, uint64(w.older)^0xc2b2ae3d27d4eb4f)
	return fingerprint(high^low) &^ commonplace
}

// fingerprints returns those of each piece of the values that look random.
func fingerprints(values []string) (all []fingerprint) {
	for _, value := range values {
		if len(value) < pieceLength || len(value) > longestValue || !looksRandom(value) {
			continue
		}
		runs := randomRuns(value)
		for start, f := range pieces(value) {
			end := start + pieceLength
			if isRegular(value[start:end]) || !slices.ContainsFunc(runs, func(at []int) bool { return at[0] < end && at[1] > start }) {
				f |= commonplace
			}
			all = append(all, f)
		}
	}
	return all
}

// pieces returns the fingerprint of each piece of text, by its offset.
func pieces(text string) (all []fingerprint) {
	var w window
	for i := range len(text) {
		if w.push(text[i]); i+1 >= pieceLength {
			all = append(all, w.fingerprint())
		}
	}
	return all
}

// isRegular reports whether a piece is mostly one character, as padding is, or counts up, as an alphabet does.
func isRegular(piece string) bool {
	regular := 0
	for i := 1; i < len(piece); i++ {
		if piece[i] == piece[i-1] || piece[i] == piece[i-1]+1 {
			regular++
		}
	}
	return regular >= pieceLength*3/4
}

// known is the values that have been seen to be secrets. It is safe for concurrent use.
type known struct {
	mu     sync.RWMutex
	pieces map[fingerprint]knownPiece // without the commonplace bit
	// sieve is a Bloom filter with one bit for each piece. It spares nearly every byte of a text the slower look-up in pieces.
	sieve [sieveBits / 64]uint64
	clock int // counts the pieces that were added
	// unsaved is what the patterns have found since it was last taken.
	unsaved map[fingerprint]bool
}

type knownPiece struct {
	added       int
	commonplace bool
}

func newKnown() *known {
	return &known{pieces: map[fingerprint]knownPiece{}, unsaved: map[fingerprint]bool{}}
}

func (k *known) learn(values []string) {
	found := fingerprints(values)
	k.add(found)
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, f := range found {
		if len(k.unsaved) < mostKnown/2 {
			k.unsaved[f] = true
		}
	}
}

func (k *known) added() int {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.clock
}

func (k *known) takeUnsaved() []fingerprint {
	k.mu.Lock()
	defer k.mu.Unlock()
	defer clear(k.unsaved)
	return slices.Collect(maps.Keys(k.unsaved))
}

// add forgets the pieces that were seen longest ago, once there are too many.
func (k *known) add(found []fingerprint) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, f := range found {
		k.clock++
		k.pieces[f&^commonplace] = knownPiece{k.clock, f&commonplace != 0}
		k.sieve[f.word()] |= f.bit()
		if len(k.pieces) > mostKnown {
			maps.DeleteFunc(k.pieces, func(_ fingerprint, p knownPiece) bool { return p.added < k.clock-mostKnown*3/4 })
			clear(k.sieve[:])
			for kept := range k.pieces {
				k.sieve[kept.word()] |= kept.bit()
			}
		}
	}
}

// A position is an offset in one of the rows.
type position struct{ row, at int }

// A stretch is a run of overlapping pieces of known values. It may cover several rows.
type stretch struct {
	first, last position
	end         int  // counted in the bytes that were searched
	distinctive bool // not all of it is commonplace
}

// find marks each piece of a known value. A piece may go on in the next row, behind that row's gutter.
func (k *known) find(rows []row) {
	k.mu.RLock()
	defer k.mu.RUnlock()
	if len(k.pieces) == 0 {
		return
	}
	var w window
	var positions [16]position // of the window's bytes, by their number
	var found stretch
	searched, filled := 0, 0
	for i := range rows {
		text := rows[i].text
		start, end := content(text)
		if start == end {
			filled = 0
		}
		for at := start; at < end; at++ {
			if text[at] <= ' ' {
				filled = 0
				continue
			}
			w.push(text[at])
			positions[uint(searched)%uint(len(positions))] = position{i, at}
			searched++
			filled++
			f := w.fingerprint()
			if filled < pieceLength || k.sieve[f.word()]&f.bit() == 0 {
				continue
			}
			piece, ok := k.pieces[f]
			if !ok {
				continue
			}
			if first := searched - pieceLength; first >= found.end {
				found.mark(rows)
				found = stretch{first: positions[first%len(positions)]}
			}
			found.last, found.end, found.distinctive = position{i, at}, searched, found.distinctive || !piece.commonplace
		}
	}
	found.mark(rows)
}

// frame is what pagers and editors draw at a row's ends.
const frame = " \t\r│┃↪↩"

// content returns the part of a row between its gutter, which may hold a line number, and its frame.
func content(text string) (start, end int) {
	start = len(text) - len(strings.TrimLeft(text, " "))
	number := start
	for number < len(text) && '0' <= text[number] && text[number] <= '9' {
		number++
	}
	const longestNumber = 7
	if number-start <= longestNumber && number < len(text) && (text[number] == ' ' || text[number] == '\t') {
		start = number
	}
	if start < len(text) && isAlphanumeric(text[start]) && isAlphanumeric(text[len(text)-1]) {
		return start, len(text) // the usual case, which the search for a frame would slow
	}
	rest := strings.TrimLeft(text[start:], frame)
	start = len(text) - len(rest)
	return start, start + len(strings.TrimRight(rest, frame))
}

func (s stretch) mark(rows []row) {
	if !s.distinctive {
		return
	}
	kind := whole
	for i := s.first.row; i <= s.last.row; i++ {
		text := rows[i].text
		start, end := content(text)
		if i == s.first.row {
			start = s.first.at
		}
		if i == s.last.row {
			end = s.last.at + 1
		}
		if !isChance(text, start, end) && !isPublicKey(rows, i, start) {
			for start > 0 && !utf8.RuneStart(text[start]) {
				start--
			}
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end++
			}
			rows[i].secrets, kind = append(rows[i].secrets, span{start, end, kind}), continued
		}
	}
}

// isChance reports whether a span is a letter or two of a longer word, which by chance continue a value in the next row.
func isChance(text string, start, end int) bool {
	inWord := start > 0 && isAlphanumeric(text[start-1]) || end < len(text) && isAlphanumeric(text[end])
	return inWord && end-start <= 2
}

var (
	sshKeyStart = compile(`(?:ssh-|ecdsa-)\S+ (?:AAAA[A-Za-z0-9+/]*)?$`)
	pemRow      = compile(`^\s*[A-Za-z0-9+/=\\]{1,64}\s*$`)
	publicBegin = compile(`-----BEGIN [A-Z ]*(?:CERTIFICATE|PUBLIC KEY)[A-Z ]*-----`)
)

// isPublicKey reports whether an offset in row i is in a public key or a certificate, which repeats a part of its private key.
func isPublicKey(rows []row, i, at int) bool {
	const longestKey, mostRows = 1500, 60
	text := rows[i].text
	if strings.Contains(text[max(at-longestKey, 0):min(at+len("AAAA"), len(text))], " AAAA") {
		return sshKeyStart.MatchString(text[max(at-longestKey, 0):at])
	}
	for top := max(i-mostRows, 0); i > top && pemRow.MatchString(rows[i].text); i-- {
		if above := rows[i-1].text; !pemRow.MatchString(above) {
			return publicBegin.MatchString(above)
		}
	}
	return false
}

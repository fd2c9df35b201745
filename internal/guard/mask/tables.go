package mask

import "strings"

var (
	// Each of these matches one cell of a row.
	barCell    = compile(`[^|│┃\t]*`)
	commaCell  = compile(`(?:"[^"]*"|'[^']*'|[^,])*`)
	spacedCell = compile(`\S+(?: \S+)*`)
	// header is a row of names. Those that only spaces part must be capitalised, or the output of ls would be one.
	header = compile(`^[\w ]*(?:[|│┃\t][A-Za-z_ ]*)+$|^[\w "]+(?:,"?\w[\w "]*)+$|^ *[A-Z][\w-]*(?: [\w-]+)*(?:  +[A-Z][\w-]*(?: [\w-]+)*)+ *$`)
	ruler  = compile(`^[-+=─┼├┤ ]+$`)
	insert = compile(`\(([^()]+)\) *(?i:values) *\(([^()]+)\)`)
	// secretEntry is a line of a Kubernetes Secret's data.
	secretEntry = compile(`^ +[\w.-]+: +"?([A-Za-z0-9+/]{2,}=*)"?\r?$`)
)

// A table follows the secrets whose name heads their column: in CSV, a query's result, a listing or an INSERT.
type table struct {
	cells     func(line string, n int) [][]int
	strengths []strength // of the columns; nil outside a table
}

// advance takes the next line, and returns the secrets in it.
func (t *table) advance(line string, hasName bool) []span {
	line = strings.TrimSuffix(line, "\r")
	if t.strengths != nil && (len(t.cells(line, 2)) > 1 || ruler.MatchString(line)) {
		return t.row(line, 0)
	}
	t.strengths = nil
	mayBeHeader := hasName && len(line) <= reach && !strings.ContainsAny(line, "=:(") // this spares most lines the pattern
	if hasName && containsAny(line, "VALUES", "values") {
		if m := insert.FindStringSubmatchIndex(line); m != nil {
			values := tableUnder(line[m[2]:m[3]])
			return values.row(line[m[4]:m[5]], m[4])
		}
	} else if mayBeHeader && containsAny(line, "  ", "\t", ",", "|", "│", "┃") && header.MatchString(line) {
		*t = tableUnder(line)
	}
	return nil
}

func tableUnder(line string) table {
	t := table{cells: spacedCell().FindAllStringIndex}
	if strings.ContainsAny(strings.TrimSpace(line), "|│┃\t") {
		t.cells = barCell().FindAllStringIndex
	} else if strings.Contains(line, ",") {
		t.cells = commaCell().FindAllStringIndex
	}
	first := len(line) - len(strings.TrimLeft(line, "|│┃\t "))
	for _, at := range t.cells(line, -1) {
		name := strings.ReplaceAll(strings.Trim(line[at[0]:at[1]], "\"` "), " ", "_")
		s := strengthOf(name)
		if at[0] <= first {
			s = harmless // a name that starts a row has its value beside it
		} else if !strings.Contains(strings.ToLower(name), "pass") {
			s = min(s, weak) // a column called SECRET often names one
		}
		t.strengths = append(t.strengths, s)
	}
	return t
}

// row returns the secrets in text, which starts at an offset in its line.
func (t *table) row(text string, offset int) (secrets []span) {
	cells := t.cells(text, len(t.strengths)+1)
	if len(cells) != len(t.strengths) {
		return nil
	}
	for i, at := range cells {
		if value := strings.Trim(text[at[0]:at[1]], `"' `); isEvident(t.strengths[i], value) {
			start := offset + at[0] + strings.Index(text[at[0]:], value)
			secrets = append(secrets, span{start: start, end: start + len(value)})
		}
	}
	return secrets
}

// findSecretData marks the data of a Kubernetes Secret, whatever its keys. A manifest has the kind above it, and kubectl below.
func findSecretData(rows []row) {
	kindAbove := ""
	for i, r := range rows {
		if text := strings.TrimSpace(r.text); strings.HasPrefix(text, "kind: ") || text == "---" {
			kindAbove = text
		} else if text == "data:" {
			end := i + 1
			for end < len(rows) && secretEntry.MatchString(rows[end].text) {
				end++
			}
			kind := kindAbove
			if end < len(rows) && strings.Contains(rows[end].text, "kind: ") {
				kind = strings.TrimSpace(rows[end].text)
			}
			for j := i + 1; j < end && kind == "kind: Secret"; j++ {
				if value := group(secretEntry, rows[j].text, 0); isValue(value.in(rows[j].text)) {
					rows[j].secrets = append(rows[j].secrets, value)
				}
			}
		}
	}
}

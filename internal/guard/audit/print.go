package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

// PrintJSON writes one object a line.
func PrintJSON(w io.Writer, records []Record) error {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	for _, r := range records {
		if err := out.Encode(r); err != nil {
			return err
		}
	}
	return nil
}

// Print writes a table with one line for each record, in local time.
func Print(w io.Writer, records []Record) error {
	rows := []string{"TIME\tSESSION\tFOLDER\tTOOL\tRESULT\tTYPED\n"}
	for _, r := range records {
		folder := r.Cwd
		if r.Host != "" {
			folder = "host=" + r.Host + " " + folder
		}
		cells := []string{r.Time.Local().Format(time.DateTime), r.Session, folder, r.Tool, r.result(), r.Text}
		if r.Cut > 0 {
			cells[len(cells)-1] += fmt.Sprintf("… (%d more bytes)", r.Cut)
		}
		for i, cell := range cells {
			cells[i] = cmp.Or(visible(cell), "-")
		}
		rows = append(rows, strings.Join(cells, "\t")+"\n")
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, strings.Join(rows, "")); err != nil {
		return err
	}
	return table.Flush()
}

func (r Record) result() string {
	var parts []string
	if r.State != "" && (r.State != "finished" || r.Exit == nil) {
		parts = append(parts, r.State)
	}
	if r.Exit != nil {
		parts = append(parts, "exit="+strconv.Itoa(*r.Exit))
	}
	if r.Seconds > 0 {
		parts = append(parts, fmt.Sprintf("%.2fs", r.Seconds))
	}
	if r.Rule != "" {
		parts = append(parts, fmt.Sprintf("%s=%q", r.Verdict, r.Rule))
	}
	return strings.Join(parts, " ")
}

// visible spells out control characters, with which a command could hide itself or forge a line of the log.
func visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

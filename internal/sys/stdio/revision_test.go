package stdio

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func (c *client) line(text string) { _, _ = io.WriteString(c.in, text+"\n") }

func (c *client) speaks(revision string) {
	if revision == "2026-07-28" {
		c.send(`"id":0,"method":"server/discover","params":{%s}`, modern)
	} else {
		c.send(`"id":0,"method":"initialize","params":{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"a","version":"1"}}`, revision)
	}
	c.gets(revision)
}

func TestBatches(t *testing.T) {
	const (
		ping   = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
		pong   = `{"jsonrpc":"2.0","id":1,"result":{}}`
		call   = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"wait"}}`
		notice = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
		fault  = `{"jsonrpc":"2.0","id":null,"error":{"code":-32600`
	)
	synctest.Test(t, func(t *testing.T) {
		c := connect(t)
		c.speaks("2025-03-26")
		c.line("[" + ping + ", " + notice + "," + call + "]")
		c.gets()
		time.Sleep(time.Minute)
		c.gets("[" + pong + `,{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"waited"`)

		c.line("[" + call + "," + ping + "]")
		c.cancel(2)
		c.gets("[" + pong + "]")
		c.line("[" + notice + "]")
		c.gets()
		for batch, want := range map[string]string{
			"[]":                "1 to 1000",
			"[" + ping + ", 7]": "[" + pong + "," + fault,
			"[" + ping:          `"code":-32700`,
			`[{"jsonrpc":"2.0","id":3,"method":"initialize"}]`: `[{"jsonrpc":"2.0","id":3,"error":{"code":-32600`,
			"[" + strings.Repeat(call+",", maxBatch) + "7]":    "1 to 1000",
		} {
			c.line(batch)
			c.gets(want)
		}
	})
}

func TestAnErrorThatAnswersNoRequest(t *testing.T) {
	for revision, id := range map[string]string{"2024-11-05": `"id":null,`, "2025-06-18": `"id":null,`, "2025-11-25": "", "2026-07-28": ""} {
		synctest.Test(t, func(t *testing.T) {
			c := connect(t)
			c.speaks(revision)
			for text, code := range map[string]string{"{": "-32700", "7": "-32600", `[{"jsonrpc":"2.0","id":1,"method":"tools/list"}]`: "-32600"} {
				c.line(text)
				c.gets(`{"jsonrpc":"2.0",` + id + `"error":{"code":` + code)
			}
		})
	}
}

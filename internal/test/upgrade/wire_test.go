//go:build unix

package upgrade

import (
	"encoding/binary"
	"io"
	"time"
)

// This file is version 1 of the holder's protocol as release 0.1.0 spoke it. It must not follow the product.

const (
	kindHello   = 1
	kindReply   = 2
	kindError   = 3
	kindStatus  = 10
	kindFront   = 11
	kindType    = 12
	kindOutput  = 13
	kindScreen  = 14
	kindTail    = 15
	kindKill    = 16
	kindSummary = 17
)

func writeFrame(w io.Writer, kind byte, body []byte) error {
	_, err := w.Write(append(binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(body))), body...))
	return err
}

func readFrame(r io.Reader) (kind byte, body []byte, err error) {
	var header [5]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	body = make([]byte, binary.BigEndian.Uint32(header[1:]))
	_, err = io.ReadFull(r, body)
	return header[0], body, err
}

type hello struct {
	Version int  `json:"version"`
	Info    info `json:"info"`
}

type info struct {
	Name string `json:"name"`
	Hook struct {
		Dir   string `json:"dir"`
		Nonce string `json:"nonce"`
	} `json:"hook"`
	Born   time.Time `json:"born"`
	Agents bool      `json:"agents,omitempty"`
	Holder int       `json:"holder"`
	Shell  int       `json:"shell"`
	Device string    `json:"device"`
}

type status struct {
	Shell     shellState `json:"shell"`
	Editing   bool       `json:"editing,omitempty"`
	Unwatched bool       `json:"unwatched,omitempty"`
	Leader    int        `json:"leader,omitempty"`
}

type shellState struct {
	Seq      uint64        `json:"seq"`
	Hook     string        `json:"hook"`
	Kind     string        `json:"kind"`
	Keys     bool          `json:"keys,omitempty"`
	AtPrompt bool          `json:"atPrompt,omitempty"`
	Prompts  uint64        `json:"prompts"`
	Exit     *int          `json:"exit,omitempty"`
	Took     time.Duration `json:"took,omitempty"`
	Cwd      string        `json:"cwd"`
	Command  command       `json:"command"`
}

type command struct {
	ID      int           `json:"id"`
	Token   string        `json:"token"`
	Phase   string        `json:"phase,omitempty"`
	Started time.Time     `json:"started,omitzero"`
	Took    time.Duration `json:"took,omitempty"`
	Exit    *int          `json:"exit,omitempty"`
}

type live struct {
	Settled int64  `json:"settled"`
	Text    string `json:"text"`
}

type grid struct {
	Rows     []string `json:"rows"`
	Row      int      `json:"row"`
	Column   int      `json:"column"`
	LastLine string   `json:"lastLine,omitempty"`
}

type summary struct {
	info
	Cwd   string `json:"cwd"`
	State string `json:"state,omitempty"`
	Size  struct {
		Cols int `json:"cols"`
		Rows int `json:"rows"`
	} `json:"size"`
	Used time.Time `json:"used"`
}

type front struct {
	Job []struct {
		PID  int      `json:"pid"`
		Args []string `json:"args"`
	} `json:"job,omitempty"`
	Modes *struct {
		Canonical bool `json:"canonical,omitempty"`
		Echo      bool `json:"echo,omitempty"`
		Signals   bool `json:"signals,omitempty"`
		Output    bool `json:"output,omitempty"`
		CRToNL    bool `json:"crToNL,omitempty"`
		NLToCR    bool `json:"nlToCR,omitempty"`
	} `json:"modes,omitempty"`
	Input  string `json:"input,omitempty"`
	Device string `json:"device,omitempty"`
	Cwd    string `json:"cwd,omitempty"`
}

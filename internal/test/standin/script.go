package standin

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"unicode/utf8"

	"github.com/dop251/goja"

	"termbridge/internal/test/standin/relay"
)

//go:embed jxa.js
var jxa string

// An osascript is one run of the fake, with a JavaScript engine of its own.
type osascript struct {
	app   *App
	vm    *goja.Runtime
	out   *json.Encoder
	stdin chan []byte
	gone  chan struct{} // closed when the process has ended
}

func (a *App) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	in := json.NewDecoder(conn)
	var hello relay.Message
	if in.Decode(&hello) != nil {
		return
	}
	a.locked(func() { a.clients[hello.PID] = conn })
	defer a.locked(func() { delete(a.clients, hello.PID) })

	o := &osascript{app: a, vm: goja.New(), out: json.NewEncoder(conn), stdin: make(chan []byte, 1024), gone: make(chan struct{})}
	go o.receive(in)
	last := relay.Message{Exit: new(0)}
	if result, err := o.run(hello.Args); err != nil {
		last.Stderr, last.Exit = fmt.Sprintf("execution error: Error: %v (-2700)\n", err), new(1)
	} else if !goja.IsUndefined(result) {
		last.Stdout = o.ascii(result.String()) + "\n"
	}
	_ = o.out.Encode(last) // it may have been killed
	<-o.gone
}

func (o *osascript) receive(in *json.Decoder) {
	defer close(o.gone)
	defer o.vm.Interrupt("killed")
	for {
		var m relay.Message
		if in.Decode(&m) != nil {
			return
		}
		if len(m.Stdin) > 0 {
			o.stdin <- m.Stdin
		}
		if m.EOF {
			close(o.stdin)
		}
	}
}

func (o *osascript) run(args []string) (goja.Value, error) {
	if len(args) < 4 || !slices.Equal(args[:3], []string{"-l", "JavaScript", "-e"}) {
		return nil, errors.New("usage: osascript -l JavaScript -e SCRIPT [ARGUMENT]")
	}
	host := o.vm.NewObject()
	err := errors.Join(
		host.Set("read", o.read),
		host.Set("write", o.write),
		host.Set("send", o.send),
		host.Set("running", func() (running bool) { o.app.locked(func() { running = o.app.running }); return running }),
		host.Set("hasFoundation", func() (has bool) { o.app.locked(func() { has = !o.app.oneShotOnly }); return has }),
	)
	if err != nil {
		return nil, err
	}
	if _, err := o.call(jxa, o.vm.GlobalObject(), host); err != nil {
		return nil, err
	}
	return o.call(o.ascii(args[3])+"\n;run", o.vm.ToValue(args[4:]))
}

// call runs source, and calls the function that it ends with.
func (o *osascript) call(source string, args ...goja.Value) (goja.Value, error) {
	value, err := o.vm.RunString(source)
	if err != nil {
		return nil, err
	}
	f, ok := goja.AssertFunction(value)
	if !ok {
		return nil, errors.New("the script has no run function")
	}
	return f(goja.Undefined(), args...)
}

func (o *osascript) read() string {
	select {
	case data := <-o.stdin:
		return o.ascii(string(data))
	case <-o.gone:
		return ""
	}
}

func (o *osascript) write(text string) {
	_ = o.out.Encode(relay.Message{Stdout: o.ascii(text)}) // it may have been killed
}

// ascii holds the bridge to its rule: nobody has shown how osascript encodes anything else.
func (o *osascript) ascii(text string) string {
	if slices.ContainsFunc([]byte(text), func(b byte) bool { return b >= utf8.RuneSelf }) {
		o.app.t.Errorf("stand-in: text that is not ASCII passed through osascript: %.200q", text)
	}
	return text
}

func (o *osascript) send(request string) (string, error) {
	var e event
	if err := json.Unmarshal([]byte(request), &e); err != nil {
		return "", err
	}
	reply, err := json.Marshal(o.app.deliver(e, o.gone))
	return string(reply), err
}

// Package tools holds termbridge's MCP tools, each schema beside its handler.
//
// Schemas are flat and results are text only, since several clients reject unions and
// $ref, or hide the text when a result has structured content too.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/charmbracelet/log"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"termbridge/internal/home"
	"termbridge/internal/session"
	"termbridge/internal/version"
)

// The groups of tools.
const (
	groupTerminal = "terminal"
	groupProject  = "project"
	groupScripts  = "scripts"
)

// Config says which tools a server offers, and what they work on.
type Config struct {
	Sessions *session.Manager
	Dirs     home.Dirs
	Groups   []string // of terminal, project and scripts
	ReadOnly bool
	Package  string // the start-up package.json or its folder; empty for the nearest one
}

func (c Config) has(group string) bool { return slices.Contains(c.Groups, group) }

const instructions = "These tools work in a real terminal that the user may be watching and typing in. " +
	"A result's first line is its status; follow its hint. busy means nothing was typed."

const (
	// workers is mcp-go's most. With its default of five, five waiting calls would starve an interrupt.
	workers = 100
	// queueSize is its most too: a full queue stalls all input.
	queueSize = 10_000
)

// Serve speaks MCP until in ends or ctx is cancelled. It touches no terminal before the first call.
func Serve(ctx context.Context, cfg Config, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r, err := newRegistry(ctx, cfg)
	if err != nil {
		return err
	}
	stdio := server.NewStdioServer(r.mcp)
	for _, set := range []server.StdioOption{
		server.WithWorkerPoolSize(workers), server.WithQueueSize(queueSize), server.WithErrorLogger(log.StandardLog()),
	} {
		set(stdio)
	}
	if err := stdio.Listen(ctx, in, out); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// A registry is the server while its tools are being added.
type registry struct {
	Config
	mcp *server.MCPServer
}

func newRegistry(ctx context.Context, cfg Config) (*registry, error) {
	r := &registry{Config: cfg, mcp: server.NewMCPServer("termbridge", version.Number,
		server.WithToolCapabilities(true), server.WithInstructions(instructions),
		server.WithInputSchemaValidation(),
		server.WithToolHandlerMiddleware(onWarmStack(ctx)), server.WithRecovery())} // recovery goes inside, on that stack
	r.add(r.terminalTools()...)
	if cfg.has(groupProject) {
		r.add(r.projectTools()...)
	}
	if cfg.has(groupScripts) {
		return r, r.addScriptTools(ctx)
	}
	return r, nil
}

// add offers tools, but with --read-only only those that change nothing.
func (r *registry) add(tools ...server.ServerTool) {
	if r.ReadOnly {
		tools = slices.DeleteFunc(tools, func(t server.ServerTool) bool { return !*t.Tool.Annotations.ReadOnlyHint })
	}
	for i := range tools {
		// The validator would marshal it for every call. These schemas always marshal.
		t := &tools[i].Tool
		t.RawInputSchema, _ = json.Marshal(t.InputSchema)
		t.InputSchema = mcp.ToolInputSchema{}
	}
	r.mcp.AddTools(tools...)
}

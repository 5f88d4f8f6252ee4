package engine

import (
	"context"
	"fmt"
	"strings"
)

const source = "media"

// Tool offers one verb to a model.
type Tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Source      string         `json:"source"`
	InputSchema map[string]any `json:"inputSchema"`
}

// ToolResult is what a tool returns, whether its call worked or failed.
type ToolResult struct {
	IsError  bool              `json:"isError"`
	Output   string            `json:"output"`
	Parts    []File            `json:"parts,omitempty"`
	Metadata map[string]string `json:"metadata,omitempty"`
}

// Tools lists a tool for each verb that a style declares.
func (e *Engine) Tools() []Tool {
	tools := []Tool{}
	for _, verb := range verbs {
		if _, entry, ok := e.route(verb.name); ok {
			tools = append(tools, Tool{verb.tool, verb.description, source, inputSchema(verb.arguments, entry)})
		}
	}
	return tools
}

func inputSchema(arguments []argument, entry verbEntry) map[string]any {
	properties, required := map[string]any{}, []string{}
	for _, arg := range arguments {
		if _, mapped := entry.Args[arg.name]; !mapped {
			continue
		}
		property := map[string]any{"type": arg.jsonType, "description": arg.description}
		if arg.jsonType == "array" {
			property["items"] = map[string]any{"type": "string"}
		}
		properties[arg.name] = property
		if arg.required {
			required = append(required, arg.name)
		}
	}
	return map[string]any{"type": "object", "properties": properties, "required": required}
}

// CallTool gives an error only for a tool that is not offered, or when ctx ends.
func (e *Engine) CallTool(ctx context.Context, name string, args map[string]any, options Options) (ToolResult, error) {
	for _, verb := range verbs {
		if _, entry, ok := e.route(verb.name); ok && verb.tool == name {
			result, err := e.Generate(ctx, verb.name, args, options)
			if err != nil {
				return ToolResult{IsError: true, Output: err.Error()}, ctx.Err()
			}
			return toolResult(verb.name, entry.Kind, result), nil
		}
	}
	return ToolResult{}, fmt.Errorf(`media: no tool named "%s"`, name)
}

func toolResult(verb, kind string, result Result) ToolResult {
	metadata := map[string]string{"source": source, "verb": verb, "status": result.Status}
	if result.JobID != "" {
		metadata["jobId"] = result.JobID
	}
	if result.Text != nil {
		return ToolResult{Output: *result.Text, Metadata: metadata}
	}
	var urls []string
	for _, file := range result.Files {
		urls = append(urls, file.URL)
	}
	return ToolResult{Output: kind + " ready: " + strings.Join(urls, "\n"), Parts: result.Files, Metadata: metadata}
}

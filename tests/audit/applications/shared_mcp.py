"""Helper: an MCP server on stdio with one tool, which takes a prompt and answers in text."""

import json
import sys

SCHEMA = {"type": "object", "properties": {"prompt": {"type": "string"}}, "required": ["prompt"]}


def run_tool(tool, params):
    try:
        text, failed = tool(params["arguments"]["prompt"]), False
    except Exception as error:
        text, failed = f"Error: {error}", True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def answer(tool, method, params):
    if method == "initialize":
        version = params.get("protocolVersion", "2025-06-18")
        info = {"name": tool.__name__, "version": "1.0"}
        return {"result": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": info}}
    if method == "ping":
        return {"result": {}}
    if method == "tools/list":
        return {
            "result": {"tools": [{"name": tool.__name__, "description": tool.__doc__, "inputSchema": SCHEMA}]}
        }
    if method == "tools/call" and params.get("name") == tool.__name__:
        return {"result": run_tool(tool, params)}
    return {"error": {"code": -32601, "message": "no such method or tool"}}


def serve(tool):
    for line in sys.stdin:
        message = json.loads(line) if line.strip() else {}
        if "id" in message and "method" in message:
            reply = answer(tool, message["method"], message.get("params") or {})
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)

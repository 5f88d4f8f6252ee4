"""Helper: the routes of an order server: /health, /orders/NAME and /hooks/NAME."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8000


def hook_url(name):
    return os.environ.get("PUBLIC_URL", f"http://127.0.0.1:{PORT}") + f"/hooks/{name}"


def spawn(target, *args):
    threading.Thread(target=target, args=args, daemon=True).start()


def serve(orders, on_order, on_hook=None):
    """Call on_order(name) for each new order. on_hook(name, headers, body) gives an HTTP status."""

    class Handler(BaseHTTPRequestHandler):
        def reply(self, status, body):
            data = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def do_GET(self):
            row = (
                {"ok": True}
                if self.path == "/health"
                else orders.rows.get(self.path.removeprefix("/orders/"))
            )
            self.reply(200 if row else 404, row)

        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            kind, _, name = self.path[1:].partition("/")
            if kind == "orders" and name.isalnum():
                if orders.add(name, json.loads(body)["prompt"]):
                    on_order(name)
                self.reply(202, orders.rows[name])
            elif kind == "hooks" and on_hook and name in orders.rows:
                self.reply(on_hook(name, self.headers, body), {})
            else:
                self.reply(404, {})

        def log_message(self, *_):
            pass

    ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever()

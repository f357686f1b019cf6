"""A webhook on this machine that can be told to fail."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


@contextmanager
def webhook(*refusals):
    """Yields its address and the messages that it accepts, after answering with each refusal."""
    waiting, accepted = list(refusals), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = waiting.pop(0) if waiting else 200
            if status == 200:
                accepted.append(message)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/SECRET", accepted
        server.shutdown()

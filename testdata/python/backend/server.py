import http.server
import sys


class Greeter(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)  # greet
        self.end_headers()


with http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Greeter) as server:
    print("ready", flush=True)
    server.serve_forever()

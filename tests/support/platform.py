"""A stand-in for the ARC-Bench platform, with TLS, on loopback. `paid` lists the runs that it has started."""

import json
import secrets
import ssl
import subprocess
import threading
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

EMAIL, PASSWORD, KEY = "entrant@example.com", "pässword with spaces", "made-up-key-q7Zx41Lm90Ty"
COOKIES = ("arcbench_session=s3ss10n", "arc_api_sticky=node-2")


def certificate(folder):
    """The certificate and its key."""
    paths = folder / "certificate.pem", folder / "key.pem"
    options = "-x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=stand-in -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", "req", *options.split(), "-out", paths[0], "-keyout", paths[1]], check=True)
    return paths


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        platform, path = self.server, self.path.partition("?")[0]
        body, kind = self.rfile.read(int(self.headers["content-length"] or 0)), self.headers["content-type"] or ""
        if kind.startswith("multipart"):
            message = message_from_bytes(f"content-type: {kind}\r\n\r\n".encode() + body, policy=policy.HTTP)
            parts = {part.get_param("name", header="content-disposition"): part for part in message.iter_parts()}
            file = parts.pop("file")
            form = {name: part.get_payload(decode=True).decode() for name, part in parts.items()}
            form |= {"file": file.get_payload(decode=True), "original_filename": file.get_filename()}
        else:
            form = json.loads(body) if "json" in kind else dict(parse_qsl(body.decode()))
        match self.command, path.split("/")[1:]:
            case "POST", ["api", "auth", *_, "login" | "verify" as call]:
                pass
            case "POST", ["api", "submissions" | "runs" as what]:
                call = "upload" if what == "submissions" else "create"
            case "GET", ["api", "runs"]:
                call = "listing"
            case _, ["api", "runs", run, *rest]:
                call, form = "start" if rest else "read", {"id": run}
            case _:
                return self.answer(404, "Not Found")
        if call not in ("login", "verify") and set((self.headers["cookie"] or "").split("; ")) != set(COOKIES):
            return self.answer(401, "Authentication required")
        with platform.lock:
            platform.calls.append(call)
            mishap = (platform.mishaps.get(call) or [lambda act: act()]).pop(0)
            reply = mishap(lambda: getattr(platform, call)(form))
        return reply and self.answer(*reply)

    do_POST = do_GET

    def answer(self, status, content, headers=()):
        body = content if isinstance(content, bytes) else json.dumps(content if status == 200 else {"detail": content})
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.send_header("content-length", len(body))
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else body.encode())

    def log_message(self, *_):
        pass


class Platform(ThreadingHTTPServer):
    """`mishaps` has, for a call, functions that each get its next act and return the reply, or None to hang up."""

    def __init__(self, paths):
        super().__init__(("127.0.0.1", 0), Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*paths)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url, self.lock = f"https://127.0.0.1:{self.server_port}/api", threading.Lock()
        self.calls, self.paid, self.uploads, self.runs, self.mishaps = [], [], {}, {}, {}
        self.is_verified = self.lists_runs = True
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients are killed."""

    def login(self, form):
        if form != {"email": EMAIL, "password": PASSWORD}:
            return 401, "Incorrect password"
        if not self.is_verified:
            return 200, {"verification_required": True, "challenge_id": "c1"}
        return 200, {"user": {"id": "u1"}}, [("set-cookie", f"{cookie}; Path=/; HttpOnly") for cookie in COOKIES]

    def verify(self, form):
        self.is_verified = form == {"challenge_id": "c1", "code": "424242"}
        return self.login({"email": EMAIL, "password": PASSWORD}) if self.is_verified else (400, "Wrong code")

    def upload(self, form):
        if not form.get("api_key"):
            return 400, "API key is required"
        self.uploads[name := secrets.token_hex(6)] = form
        return 200, {"submission": {"id": name}}

    def create(self, form):
        if not (upload := self.uploads.get(form["submission_id"])):
            return 404, "Submission not found"
        if upload["catalog"] == "competition" and form["submission_id"] != list(self.uploads)[-1]:
            return 409, "Not the latest submission"
        run = form | {"id": secrets.token_hex(6), "status": "PENDING", "created_at": f"{len(self.calls):05}"}
        self.runs[run["id"]] = run | {"original_filename": upload["original_filename"]}
        return 200, {"run": self.runs[run["id"]]}

    def start(self, form):
        if (run := self.runs[form["id"]])["status"] != "PENDING":
            return 409, "Submission is already running or completed"
        self.paid.append(run["id"])
        run.update(status="RUNNING", started_at="2026-01-01T00:00:00")
        return 200, run

    def read(self, form):
        return (200, self.runs[form["id"]]) if form["id"] in self.runs else (404, "Run not found")

    def listing(self, _):
        return (200, list(reversed(self.runs.values()))) if self.lists_runs else (405, "Method Not Allowed")

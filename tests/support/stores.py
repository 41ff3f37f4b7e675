"""Servers that the tests start on loopback: SeaweedFS for S3, and a plain web server."""

import json
import os
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

SECRET = "not-a-secret"
# Each name is also the access key. SeaweedFS makes a missing bucket for an admin who writes to it.
USERS = {
    "admin": ["Admin", "Read", "List", "Write"],
    "writer": ["Read", "List", "Write"],
    "tenant": ["Read:corpora", "List:corpora", "Write:corpora/tenant/*"],
}


def environment(endpoint, user):
    """Nothing that the machine has set up for AWS is read, and no other host is asked."""
    return {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3": endpoint,
        "AWS_ACCESS_KEY_ID": user,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "BOTO_CONFIG": os.devnull,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in held]


@contextmanager
def seaweed(program, folder):
    """Gives the endpoint."""
    users = [
        {"name": name, "credentials": [{"accessKey": name, "secretKey": SECRET}], "actions": may}
        for name, may in USERS.items()
    ]
    (folder / "users.json").write_text(json.dumps({"identities": users}))
    names = [
        f"{part}.port{end}" for part in ("s3", "master", "volume", "filer") for end in ("", ".grpc")
    ]
    options = dict(zip(names, free_ports(len(names)), strict=True))
    options |= {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "s3.ip.bind": "127.0.0.1", "dir": "."}
    options |= {"s3.config": "users.json", "s3.port.iceberg": 0, "master.telemetry": "false"}
    options |= {"filer.localSocket": "filer.sock", "s3.localSocket": "s3.sock"}
    options |= {"master.volumeSizeLimitMB": 64, "volume.max": 64, "master.peers": "none"}
    command = [program, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            deadline = time.monotonic() + 120
            while not _is_listening(options["s3.port"]):
                assert process.poll() is None, (folder / "log").read_text()
                assert time.monotonic() < deadline
                time.sleep(0.05)
            yield f"http://127.0.0.1:{options['s3.port']}"
        finally:
            process.kill()


def _is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def web_server(folder, handler=SimpleHTTPRequestHandler):
    """Gives the URL of `folder`."""
    handler = partial(handler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()

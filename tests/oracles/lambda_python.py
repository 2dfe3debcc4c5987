"""Runs a skill on native CPython, against dynalite and a loopback server with the stubs and a bare S3.

Arguments: the skill's folder, a settings file in JSON, a file of request envelopes, and dynalite's port.
Prints one response a line.
"""

import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import boto3

skill, settings, envelopes, dynalite_port = sys.argv[1:]
given = json.loads(Path(settings).read_text())["given"]
stubs = {urlsplit(stub["url"]).path.rstrip("*"): stub for stub in given["http"]}
objects = {}


class Server(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while self.headers.get("Transfer-Encoding") and self.rfile.readline() != b"\r\n":
            pass
        path = urlsplit(self.path).path
        if stub := stubs.get(path):
            time.sleep(0.5 if "delay" in stub else 0)
            self.send(stub.get("status", 200), stub.get("body", "").encode(), stub.get("headers", {}))
        elif self.command == "PUT":
            objects[path] = body
            self.send(200)
        elif self.command == "DELETE":
            del objects[path]
            self.send(204)
        elif path in objects:
            self.send(200, objects[path])
        else:
            self.send(404, b"<Error><Code>NoSuchKey</Code></Error>")

    def send(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = respond


server = ThreadingHTTPServer(("127.0.0.1", 0), Server)
threading.Thread(target=server.serve_forever, daemon=True).start()
url = f"http://127.0.0.1:{server.server_port}"
os.environ.update(
    given["env"],
    API_URL=url,
    AWS_ENDPOINT_URL=url,
    AWS_ENDPOINT_URL_DYNAMODB=f"http://127.0.0.1:{dynalite_port}",
    DYNAMODB_PERSISTENCE_TABLE_NAME=given["persistence"]["table"],
)

for table, keys in {given["persistence"]["table"]: {"id": "S"}, "Scores": {"player": "S", "round": "N"}}.items():
    boto3.resource("dynamodb").create_table(
        TableName=table,
        KeySchema=[{"AttributeName": key, "KeyType": role} for key, role in zip(keys, ["HASH", "RANGE"], strict=False)],
        AttributeDefinitions=[{"AttributeName": key, "AttributeType": kind} for key, kind in keys.items()],
        BillingMode="PAY_PER_REQUEST",
    )
    while boto3.resource("dynamodb").Table(table).table_status != "ACTIVE":
        time.sleep(0.01)

# Lambda starts in the skill's folder, puts it first on the path, and has not loaded `secrets`.
os.chdir(skill)
sys.path.insert(0, skill)
sys.modules.pop("secrets", None)
handler = __import__("lambda_function").lambda_handler
for envelope in Path(envelopes).read_text().splitlines():
    print(json.dumps(handler(json.loads(envelope), None)))

"""A socket whose other end is the sandbox's router.

Every HTTP client runs unchanged above it, with its own redirects, retries, time-outs and errors.
"""

import contextlib
import errno
import io
import math
import re
import socket
import time
from collections.abc import Buffer, Iterable, Iterator
from http import HTTPStatus
from typing import Self

from componentize_py_types import Err, Ok
from wit_world.imports import host, http

from . import unsupported

_REQUEST_LINE = re.compile(rb"([A-Z]+) (\S+) HTTP/1\.[01]\r\n")
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_DEFAULT_PORTS = {"http": 80, "https": 443}
_FRAMING = ("content-length", "transfer-encoding")


def exchange(request: http.Request, timeout: float | None) -> http.Response:
    """Waits for the response on the virtual clock. Raises what a socket would."""
    routed = host.route(request)
    if routed.delay:
        delay = routed.delay / 1000
        # A wait with no end is cut short by the case's time limit.
        time.sleep(min(delay, math.inf if timeout is None else timeout, host.remaining_time() / 1000 + 1))
        if timeout is not None and delay > timeout:
            raise TimeoutError("timed out")
    if isinstance(routed.outcome, Err):
        raise ConnectionRefusedError(errno.ECONNREFUSED, routed.outcome.value)
    return routed.outcome.value


@contextlib.contextmanager
def rehearsal(body: bytes) -> Iterator[None]:
    """Answers every call with this JSON. The host cannot be called while the snapshot is made."""
    route = host.route
    response = http.Response(200, [("Content-Type", "application/json")], body)
    unsupported.replace(host, "route", lambda _request: host.Routed(Ok(response), 0))
    yield
    unsupported.replace(host, "route", route)


def _read_chunks(stream: io.BytesIO) -> bytes:
    chunks = []
    while size := int(stream.readline().partition(b";")[0], 16):
        chunks.append(stream.read(size))
        stream.readline()
    return b"".join(chunks)


class Connection:
    def __init__(self, address: tuple[str, int], timeout: object = None, *_more: object, **_options: object) -> None:
        self.scheme = "http"
        self._address = address
        self._timeout = timeout if isinstance(timeout, int | float | None) else socket.getdefaulttimeout()
        self._sent = bytearray()
        self._received = io.BytesIO()

    def send(self, data: Buffer) -> int:
        self._sent += data
        return memoryview(data).nbytes

    def recv(self, size: int) -> bytes:
        return self._reply().read(size)

    def makefile(self, *_arguments: object, **_options: object) -> io.BufferedReader:
        return io.BufferedReader(io.BytesIO(self._reply().read()))

    def settimeout(self, timeout: float | None) -> None:
        self._timeout = timeout

    def gettimeout(self) -> float | None:
        return self._timeout

    def getpeercert(self, binary_form: bool = False) -> object:
        return {"subjectAltName": (("DNS", self._address[0]),)}

    def fileno(self) -> int:
        return -1

    def __enter__(self) -> Self:
        return self

    def _ignore(self, *_arguments: object) -> None:
        pass

    sendall = send
    close = shutdown = setsockopt = selected_alpn_protocol = __exit__ = _ignore

    def _reply(self) -> io.BytesIO:
        """A client reads once it has sent the whole request."""
        if self._sent or not self._received.tell():
            request = self._take_request()
            response = exchange(request, self._timeout)
            self._received = io.BytesIO(_encode(response, with_body=request.method != "HEAD"))
        return self._received

    def _take_request(self) -> http.Request:
        name, port = self._address
        stream, self._sent = io.BytesIO(self._sent), bytearray()
        line = _REQUEST_LINE.fullmatch(stream.readline())
        if line is None or line[1] == b"CONNECT":
            unsupported.refuse(f"protocols other than HTTP/1 (a connection to {name}:{port})")
        headers = []
        while header := stream.readline().rstrip(b"\r\n"):
            key, _, value = header.decode("latin-1").partition(":")
            headers.append((key, value.strip()))
        chunked = any(key.lower() == "transfer-encoding" for key, _ in headers)
        url = line[2].decode("latin-1")
        if url.startswith("/"):
            authority = f"[{name}]" if ":" in name else name
            url = f"{self.scheme}://{authority}{'' if port == _DEFAULT_PORTS[self.scheme] else f':{port}'}{url}"
        return http.Request(line[1].decode(), url, headers, _read_chunks(stream) if chunked else stream.read())


def with_length(response: http.Response) -> Iterable[tuple[str, str]]:
    """The headers as a server would send them. The answer to `HEAD` has a length and no body."""
    if not response.body and any(name.lower() == "content-length" for name, _ in response.headers):
        return response.headers
    headers = [(name, value) for name, value in response.headers if name.lower() not in _FRAMING]
    return [*headers, ("Content-Length", str(len(response.body)))]


def _encode(response: http.Response, *, with_body: bool) -> bytes:
    lines = [f"HTTP/1.1 {response.status} {_PHRASES.get(response.status, '')}"]
    lines += [f"{name}: {value}" for name, value in with_length(response)]
    return "\r\n".join([*lines, "", ""]).encode() + (response.body if with_body else b"")

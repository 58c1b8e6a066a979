"""A stand-in proxy on loopback that speaks HTTP and SOCKS5. Whatever is asked for, it connects to one scripted port."""

import base64
import os
import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


def set_proxy_variables(monkeypatch, **variables):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


class StandInProxy(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, upstream_port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.upstream_port = upstream_port
        # As b"name:password", if one is needed.
        self.login = None
        # If set, it is the whole answer to anything, and the proxy then waits for the client to hang up.
        self.only_says = None
        self.asked_for = []
        self.hung_up = threading.Event()


class _Relay(BaseRequestHandler):
    def handle(self):
        with suppress(OSError):
            opening = self.request.recv(65536)
            if self.server.only_says is not None:
                self.request.sendall(self.server.only_says)
                self.request.recv(1)
                self.server.hung_up.set()
            elif opening.startswith(b"\x05"):
                self._speak_socks()
            else:
                self._speak_http(opening)

    def _speak_socks(self):
        client = self.request
        client.sendall(b"\x05\x02" if self.server.login else b"\x05\x00")
        if self.server.login:
            sent = client.recv(1024)
            name, password = sent[2 : 2 + sent[1]], sent[3 + sent[1] :]
            if name + b":" + password != self.server.login:
                client.sendall(b"\x01\x01")
                return
            client.sendall(b"\x01\x00")
        command = client.recv(1024)
        family = {1: socket.AF_INET, 4: socket.AF_INET6}.get(command[3])
        host = socket.inet_ntop(family, command[4:-2]) if family else command[5:-2].decode()
        self.server.asked_for.append(f"{host}:{int.from_bytes(command[-2:])}")
        client.sendall(b"\x05\x00\x00\x01" + bytes(6))
        self._relay(b"")

    def _speak_http(self, opening):
        method, target, _ = opening.decode("latin-1").split(" ", 2)
        if self.server.login and base64.b64encode(self.server.login) not in opening:
            self.request.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n")
        elif method == "CONNECT":
            self.server.asked_for.append(target)
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            self._relay(b"")
        else:
            self.server.asked_for.append(f"{urlsplit(target).hostname}:{urlsplit(target).port or 80}")
            self._relay(opening)

    def _relay(self, opening):
        with socket.create_connection(("127.0.0.1", self.server.upstream_port)) as upstream:
            upstream.sendall(opening)
            other_end = {self.request: upstream, upstream: self.request}
            while True:
                for source in select.select(list(other_end), [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    other_end[source].sendall(data)


@contextmanager
def proxy_to(provider):
    with StandInProxy(provider.server_port) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()

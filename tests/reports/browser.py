"""Headless Chromium, driven over its debugging pipe so that no port is opened."""

import json
import os
import subprocess
from contextlib import contextmanager
from itertools import count

FLAGS = (
    *("--headless", "--no-sandbox", "--remote-debugging-pipe", "--window-size=1000,800"),
    *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"),
)


class Tab:
    def __init__(self, process):
        self._process, self._ids, self._unread = process, count(1), b""
        self._session, self._events = {}, []
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Network", "Log", "Page"):
            self._call(f"{domain}.enable")

    def open(self, path):
        """The addresses that the page asked for, and the browser's complaints."""
        self._events.clear()
        self._call("Page.navigate", url=path.as_uri())
        while not self._of("Page.loadEventFired"):
            self._receive()
        asked = [it["request"]["url"] for it in self._of("Network.requestWillBeSent")]
        return asked, [it["entry"]["text"] for it in self._of("Log.entryAdded")]

    def evaluate(self, script):
        answer = self._call("Runtime.evaluate", expression=script, returnByValue=True)
        return answer["result"]["value"]

    def _of(self, method):
        return [it["params"] for it in self._events if it.get("method") == method]

    def _call(self, method, **params):
        message = {"id": next(self._ids), "method": method, "params": params} | self._session
        os.write(self._process.stdin.fileno(), json.dumps(message).encode() + b"\0")
        while (answer := self._receive()).get("id") != message["id"]:
            pass
        return answer["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            more = os.read(self._process.stdout.fileno(), 1 << 20)
            assert more, "Chromium ended"
            self._unread += more
        message, self._unread = self._unread.split(b"\0", 1)
        self._events.append(json.loads(message))
        return self._events[-1]


@contextmanager
def chromium(program, profile):
    # It reads descriptor 3 and writes 4, and ends when the first is closed.
    wired = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
    command = [*wired, program, *FLAGS, f"--user-data-dir={profile}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Tab(process)

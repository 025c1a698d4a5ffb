"""The system's Firefox, driven over its own remote protocol, Marionette. Playwright drives only a build of its own."""

import json
import socket
import subprocess
from contextlib import contextmanager, suppress

from bidwright.serving.supervisor import free_ports
from tests.support.processes import eventually


class Firefox:
    def __init__(self, connection):
        self._wire = connection.makefile("rwb")
        self._receive()
        self.ask("NewSession", acceptInsecureCerts=True, timeouts={"implicit": 30_000})

    def _receive(self):
        """A message is its length, a colon and JSON."""
        length = b"".join(iter(lambda: self._wire.read(1) or b":", b":"))
        return json.loads(self._wire.read(int(length)))

    def ask(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._wire.write(b"%d:%s" % (len(message), message))
        self._wire.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def find(self, xpath):
        (element,) = self.ask("FindElement", using="xpath", value=xpath).values()
        return element

    def settle(self):
        self.find("/html[contains(@class, 'scripted')]/body[not(@aria-busy)]")

    def field(self, label):
        return self.find(f"//*[@aria-label='{label}' or @id=//label[.='{label}']/@for]")

    def type(self, label, text):
        self.ask("ElementSendKeys", id=self.field(label), text=text)

    def value(self, label):
        self.settle()
        return self.ask("GetElementProperty", id=self.field(label), name="value")

    def click(self, words):
        element = self.find(f"(//button|//a)[.='{words}']")
        # At the window's foot it would be under the page's bar.
        script = "arguments[0].scrollIntoView({block: 'center'})"
        self.ask("ExecuteScript", script=script, args=[{"element-6066-11e4-a52e-4f735466cecf": element}])
        self.ask("ElementClick", id=element)
        self.settle()


@contextmanager
def firefox(program, folder):
    """It saves downloads in `folder`."""
    (profile := folder / "profile").mkdir()
    (port,) = free_ports(1)
    preferences = {
        "marionette.port": port,
        "browser.download.dir": str(folder),
        "browser.download.folderList": 2,
        "browser.download.alwaysOpenPanel": False,
        # Whatever else it would fetch goes to a port where nothing listens. Loopback is never proxied.
        "network.proxy.type": 1,
        **{f"network.proxy.{scheme}": "127.0.0.1" for scheme in ("http", "ssl")},
        **{f"network.proxy.{scheme}_port": free_ports(1)[0] for scheme in ("http", "ssl")},
    }
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines), "utf-8")

    def connect():
        with suppress(OSError):
            return socket.create_connection(("127.0.0.1", port), timeout=120)

    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            with eventually(connect, 120) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()

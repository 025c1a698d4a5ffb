"""One pass in Firefox, through nginx with TLS and a path prefix, as an agency would set it up."""

import shutil
import subprocess

import pytest

from bidwright.serving.credentials import new_key
from bidwright.serving.supervisor import free_ports
from tests.conftest import skip_outside_ci
from tests.support.processes import answers, eventually, running
from tests.workbench.firefox import firefox

pytestmark = pytest.mark.slow

NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen 127.0.0.1:%d ssl;
    ssl_certificate site.crt;
    ssl_certificate_key site.key;
    location /bids/ {
      proxy_pass %s;
      proxy_set_header Host $http_host;
      proxy_set_header X-Forwarded-Proto $scheme;
    }
  }
}
"""


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or skip_outside_ci(f"{names[0]} is not on the PATH.")


@pytest.fixture
def site(gateway, tmp_path):
    """Its address, and a key."""
    secret, entry = new_key("clerk", ("score",))
    behind, (port,) = gateway(api_keys=entry, root_path="/bids").base_url, free_ports(1)
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout site.key -out site.crt"
    subprocess.run([program("openssl"), *certificate.split()], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "nginx.conf").write_text(NGINX % (port, behind), "utf-8")
    command = [program("nginx", "/usr/sbin/nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with running(command, port, tmp_path, None, ready=None):
        eventually(lambda: answers(f"https://127.0.0.1:{port}/bids/healthz"))
        yield f"https://127.0.0.1:{port}/bids", secret


def test_a_secretary_signs_in_works_and_signs_out(site, tmp_path):
    address, secret = site
    with firefox(program("firefox-esr", "firefox"), tmp_path) as tab:
        tab.ask("Navigate", url=f"{address}/tender")
        tab.type("Key", secret)
        tab.click("Sign in")
        tab.type("Project", "Depot")
        (cookie,) = tab.ask("GetCookies")
        assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/bids")

        tab.click("Load an example")
        tab.type("Why bid 1 is excluded", "Came late")
        tab.click("Rank the bids")
        tab.find("//p[@id='status'][contains(., 'The winner is E')]")
        tab.ask("Refresh")
        tab.click("Use in an appraisal")
        assert tab.ask("GetCurrentURL") == f"{address}/appraisal"
        tab.ask("Back")
        tab.find("//h1[.='Tender']")
        assert tab.value("Why bid 1 is excluded") == "Came late"

        tab.click("Save as a file")
        saved = tmp_path / "Depot.bidwright.json"
        eventually(lambda: saved.exists() and "Came late" in saved.read_text("utf-8"))
        tab.click("Sign out clerk")
        tab.click("Remove them and sign out")
        tab.type("Key", secret)
        assert tab.ask("ExecuteScript", script="return localStorage.length", args=[]) == 0
        tab.click("Sign in")
        tab.type("A saved project, a workbook or a request", str(saved))
        tab.click("Open")
        assert tab.value("Why bid 1 is excluded") == "Came late"

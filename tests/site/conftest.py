"""The built site, served under a sub-path, and a real Chromium. Run with `make test-site`."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tools import contents

BUILD = contents.ROOT / "_build"
WIDTHS = {"phone": 360, "desktop": 1280}


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def site():
    """The site's address. Serving the folder above it puts the site under /html/."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=BUILD))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/html/"
    server.shutdown()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = [os.getenv("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "Install Chromium, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(params=WIDTHS)
def device(request):
    return request.param


@pytest.fixture
def visit(browser, site, device):
    """Opens a page. The test fails on a console error, or a request that fails or leaves."""
    context = browser.new_context(
        viewport={"width": WIDTHS[device], "height": 800},
        has_touch=device == "phone",
        reduced_motion="reduce",
    )
    context.set_default_timeout(60_000)
    problems = []

    def refuse(route):
        problems.append(f"request to {route.request.url}")
        route.abort()

    context.route(lambda url: not url.startswith(site), refuse)
    context.on("console", lambda line: line.type == "error" and problems.append(line.text))
    context.on("weberror", lambda error: problems.append(str(error.error)))
    context.on("response", lambda reply: reply.status >= 400 and problems.append(reply.url))

    def open_page(path):
        page = context.new_page()
        page.goto(site + path)
        page.evaluate("window.MathJax?.startup?.promise.then(() => document.fonts.ready)")
        return page

    yield open_page
    context.close()
    assert problems == []

"""Each link in the built site leads to a file, and to an anchor in it."""

import json
from functools import cache
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

from tools import contents

SITE = contents.ROOT / "_build/html"


@cache
def read(path):
    """A page's anchors and its links."""
    page = BeautifulSoup(path.read_bytes(), "html.parser")
    anchors = {tag["id"] for tag in page.find_all(id=True)}
    return anchors, {tag.get("href") or tag["src"] for tag in page.select("[href], [src]")}


def leads_somewhere(page, link):
    parts = urlsplit(link)
    if parts.scheme:
        return True
    target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
    if not (target.is_file() and target.is_relative_to(SITE)):
        return False
    return not parts.fragment or unquote(parts.fragment) in read(target)[0]


def test_no_link_is_broken():
    pages = [page for page in SITE.rglob("*.html") if "_static" not in page.parts]
    assert len(pages) > len(contents.pages())
    links = [(page, link) for page in pages for link in read(page)[1]]
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_each_claim_in_the_json_index_links_to_its_place_and_rejected_its_twins():
    claims = json.loads((SITE / "claims.json").read_bytes())
    assert [claim["id"] for claim in claims] == [claim.id for claim in contents.claims()]
    for claim in claims:
        assert leads_somewhere(SITE / "index.html", claim["page"]), claim["id"]
        assert all(check["twin_rejected"] for check in claim["checks"]), claim["id"]

"""The index of claims and claims.json, both made from the checks that the notebooks hold."""

import json
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from tools import contents
from tools.contents import Claim, Json
from tools.site.outputs import check_line

PAGE = "book/claims"


def _totals(claims: list[Claim]) -> str:
    checks = [check for claim in claims for check in claim.checks]
    kinds = Counter(check["kind"] for check in checks)
    proved = sum(any(check["all_sizes"] for check in claim.checks) for claim in claims)
    return (
        f"There are {len(claims)} claims, and {proved} of them have a part that the machine proves "
        f"for all sizes. Of the {len(checks)} checks, {kinds['symbolic']} are symbolic, "
        f"{kinds['simulation']} are simulations, {kinds['numeric']} are numeric, "
        f"and {kinds['figure']} read a figure."
    )


def _entry(claim: Claim) -> str:
    link = f"[`{claim.id}`]({Path(claim.page).name}.html#{claim.anchor}){{.external}}"
    if claim.box:
        link += f" · {{prf:ref}}`{claim.id}`, {claim.box.title}".rstrip(", ")
    lines = "\n\n".join(f"{{.check}}\n{check_line(check, [])}" for check in claim.checks)
    return f"{link}\n\n:::{{container}} checks\n\n{lines}\n:::"


def write_page(app: Sphinx, page: str, source: list[str]) -> None:
    if page != PAGE:
        return
    root = Path(app.srcdir)
    claims, notebooks = contents.claims(root), contents.notebooks(root)
    parts = [source[0], _totals(claims)]
    if app.builder.format != "html":
        parts.append("In print each check stands beside its claim. The list is on the book's site.")
    else:
        for chapter, group in groupby(claims, lambda claim: claim.page):
            parts += [f"## {contents.title(notebooks[chapter])}", *map(_entry, group)]
    source[0] = "\n\n".join(parts)


def always_outdated(app: Sphinx, *_: Any) -> list[str]:
    return [PAGE] if PAGE in app.env.found_docs else []


def write_json(app: Sphinx, error: Exception | None) -> None:
    if error is not None or app.builder.format != "html":
        return
    keys = "kind", "all_sizes", "twin_rejected"
    index = [
        {
            "id": claim.id,
            "page": f"{claim.page}.html#{claim.anchor}",
            "checks": [{key: check[key] for key in keys} for check in claim.checks],
        }
        for claim in contents.claims(Path(app.srcdir))
    ]
    Path(app.outdir, "claims.json").write_text(json.dumps(index, indent=1) + "\n")


def setup(app: Sphinx) -> Json:
    app.connect("source-read", write_page)
    app.connect("env-get-outdated", always_outdated)
    app.connect("build-finished", write_json)
    return {"parallel_read_safe": True}

"""What the site does to the text of a chapter: wrapping, plain Markdown, and links."""

from types import SimpleNamespace

import pytest
from sphinx.errors import ConfigError

from tools import contents, typeset
from tools.site import kit, portable, repository, wrapping

NAMES = {"a-claim": "Lemma 2.1", "eq:rss": "2.4", "doc:mle": "“Likelihood”", "fig-a": "Figure 2.3"}


def test_a_formula_is_cut_only_outside_groups_and_loses_nothing():
    group = r"\frac{a + b + c + d}{e = f} \left(g + h + i + j\right)"
    formula = rf"\hat\beta_0 \hat\beta_1 = {group} + A^+ x_{{i, j}}"
    pieces = wrapping.pieces(formula)
    assert pieces == [r"\hat\beta_0 \hat\beta_1 ={}", f" {group} +{{}}", " A^+ x_{i, j}"]


def test_boxes_and_references_become_plain_markdown():
    myst = (
        ":::{prf:lemma} Title\n:label: a-claim\n\n$$\nx\n$$ (rss)\n:::\n\n"
        "By {prf:ref}`a-claim`, {eq}`rss`, {numref}`fig-a`, {doc}`mle` and {doc}`this <mle>`."
    )
    assert portable.plain_markdown(myst, NAMES) == (
        "> **Lemma 2.1 (Title).**\n>\n>\n> $$\n> x\n> \\tag{2.4} $$\n\n"
        "By Lemma 2.1, (2.4), Figure 2.3, “Likelihood” and this."
    )


@pytest.mark.parametrize("page", [page for page in contents.notebooks() if page != "book/index"])
def test_no_myst_is_left_in_a_chapter_of_the_kit(page):
    text = portable.plain_markdown(contents.text(contents.notebooks()[page]), {})
    assert [mark for mark in (":::", "}`", ":label:", "```{") if mark in text] == []


def app(url):
    return SimpleNamespace(config=SimpleNamespace(html_theme_options={"repository_url": url}))


def test_the_address_comes_from_the_setting_or_else_the_environment(monkeypatch):
    monkeypatch.delenv("BOOK_REPOSITORY", raising=False)
    assert repository.address(app("")) == ""
    monkeypatch.setenv("BOOK_REPOSITORY", "https://github.com/owner/book")
    assert repository.address(app("")) == "https://github.com/owner/book"
    assert repository.address(app("https://example.org/a/b.git/")) == "https://example.org/a/b"
    with pytest.raises(ConfigError, match="must start with https"):
        repository.address(app("git@example.org:a/b"))


def test_colab_and_binder_are_offered_only_with_an_address_that_they_can_read():
    links = repository.notebook_links("https://github.com/owner/book", "book/mle", "book/mle.ipynb")
    assert links["Download the notebook"] == "../kit/book/mle.ipynb"
    assert links["Colab"].endswith("/github/owner/book/blob/kit/book/mle.ipynb")
    assert links["Binder"].endswith("/gh/owner/book/kit?labpath=book/mle.ipynb")
    for url in ("", "https://example.org/owner/book"):
        assert len(repository.notebook_links(url, "book/mle", "book/mle.ipynb")) == 1


def test_a_notebook_installs_the_library_from_the_address_if_there_is_one():
    assert kit.self_installing({"cells": []}, "") == {"cells": []}
    (cell,) = kit.self_installing({"cells": []}, "https://github.com/owner/book")["cells"]
    assert '%pip install --quiet "git+https://github.com/owner/book"' in cell["source"]


def test_the_pdf_is_refused_for_what_runs_off_the_margin_or_is_lost():
    wide, lost = r"Overfull \hbox (12.5pt too wide) in line 3", "Missing character: There is no x"
    log = "\n".join([r"Overfull \hbox (0.4pt too wide) in line 2", wide, "Underfull", lost])
    assert typeset.faults(log) == [wide, lost]

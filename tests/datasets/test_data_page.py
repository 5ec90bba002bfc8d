from pathlib import Path

from sphinx.application import Sphinx

from linreg_teach import datasets

PAGE = Path(__file__).parents[2] / "book" / "data.md"


def test_the_page_links_to_an_entry_for_every_set(tmp_path):
    (tmp_path / "index.md").write_text(PAGE.read_text(encoding="utf-8"), encoding="utf-8")
    (tmp_path / "conf.py").write_text('extensions = ["myst_parser", "tools.site.datasets"]')
    out = tmp_path / "html"
    site = Sphinx(tmp_path, tmp_path, out, tmp_path / "trees", "html", status=None)
    site.build()
    html = (out / "index.html").read_text(encoding="utf-8")
    for name in datasets.names():
        anchor = "data-" + name.replace("_", "-")
        assert f'href="#{anchor}"' in html
        assert f'<section id="{anchor}"' in html
        assert datasets.describe(name).licence in html
    assert "inches of mercury" in html
    assert "20,190" in html

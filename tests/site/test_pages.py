"""Every page, at both widths and in both themes."""

import pytest

from tools import contents

AXE = contents.ROOT / "_build/axe/node_modules/axe-core/axe.min.js"
PAGES = [*contents.pages(), "genindex", "search", "_modules/index", "_modules/linreg_teach/model"]

UNRENDERED = r"""() => {
  const bad = [...document.querySelectorAll('mjx-merror, mjx-mtext[style*="color: red"]')];
  bad.push(...document.querySelectorAll('.math:not(:has(mjx-container))'));
  const walker = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode;
    if (/\$[A-Za-z][^$]*\$|\\[a-zA-Z(]|:::|\{\w+\}`|<</.test(text.data)
        && !text.parentElement.closest('pre, code, script, style, mjx-container')) bad.push(text);
  }
  return bad.map(node => node.textContent.slice(0, 120));
}"""
BARE_FIGURES = """() => [...document.querySelectorAll('article img')].filter(image =>
  !image.naturalWidth || image.alt.split(' ').length < 6
  || !image.closest('figure')?.querySelector('figcaption .caption-text')
).map(image => image.alt)"""
VIOLATIONS = """async rules => {
  const found = await axe.run({exclude: ['mjx-container *']},
                              {resultTypes: ['violations'], ...(rules && {runOnly: rules})});
  return found.violations.filter(v => ['serious', 'critical'].includes(v.impact)).map(v =>
    `${v.id} x${v.nodes.length}: ${v.nodes[0].html.slice(0, 160)} ${v.nodes[0].failureSummary}`);
}"""
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def move_sliders(page, device):
    for slider in page.locator(".slider").all():
        control, image = slider.locator("input"), slider.locator("img")
        control.press("Home")
        first, label = image.get_attribute("src"), slider.locator("output").inner_text()
        if device == "phone":
            box = control.bounding_box()
            control.tap(position={"x": box["width"] - 5, "y": box["height"] / 2})
        else:
            control.press("End")
        assert control.input_value() == control.get_attribute("max")
        assert image.get_attribute("src") != first
        assert slider.locator("output").inner_text() != label
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0


def unfold_a_solution(page):
    for solution in page.locator(".exercise-solution").all()[:1]:
        assert not solution.locator("> div").is_visible()
        solution.locator("summary").click()
        assert solution.locator("> div").is_visible()


@pytest.mark.parametrize("name", PAGES)
def test_page(name, visit, device):
    page = visit(f"{name}.html")
    assert page.evaluate(BARE_FIGURES) == []
    move_sliders(page, device)
    unfold_a_solution(page)
    page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    assert page.evaluate(UNRENDERED) == []
    page.add_script_tag(path=AXE)
    # The dark theme changes only colours, so only the rules on colour are run again.
    for theme, rules in [("light", None), ("dark", ["color-contrast", "link-in-text-block"])]:
        page.emulate_media(color_scheme=theme)
        page.wait_for_function(f"document.documentElement.dataset.theme == '{theme}'")
        page.evaluate("Promise.allSettled(document.getAnimations().map(a => a.finished))")
        assert page.evaluate(SIDEWAYS) <= 0
        assert page.evaluate(VIOLATIONS, rules) == [], theme


def test_the_root_leads_to_the_front_page_and_its_menu_to_a_chapter(visit, device):
    page = visit("book/index.html")
    page.goto(page.url.removesuffix("book/index.html"))
    page.wait_for_url("**/book/index.html")
    if device == "phone":
        page.locator(".bd-header-article .primary-toggle").tap()
    page.locator(".bd-sidebar-primary a[href='projection.html']").click()
    page.wait_for_url("**/book/projection.html")


def test_search_finds_a_chapter(visit):
    page = visit("book/index.html")
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[type=search]:visible").fill("Cochran")
    page.keyboard.press("Enter")
    page.locator("#search-results a[href*='book/cochran.html']").first.wait_for()


@pytest.mark.parametrize("device", ["desktop"])
def test_the_front_page_fits_one_screen(visit):
    page = visit("book/index.html")
    for part in (".theorem", ".check", ".starts"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= page.viewport_size["height"]


@pytest.mark.parametrize("device", ["desktop"])
def test_a_slider_prints_as_a_still(visit):
    page = visit("book/projection.html")
    page.emulate_media(media="print")
    assert page.locator(".slider img").first.is_visible()
    assert not page.locator(".slider input").first.is_visible()

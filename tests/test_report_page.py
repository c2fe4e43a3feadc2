"""The HTML report, in Chromium."""

import shutil

import pytest
from support import cocredo

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

SCRIPT = "<script>document.title = 'run'</script>"
FILES = {
    "rules.prop": f"""worlds `<img src=x>`, b, c
        check "average: symmetry": forall ps in profiles. symmetry(average, ps)
        check "average: external_bayesianity": forall ps in profiles. external_bayesianity(average, ps) expect refuted
        check "{SCRIPT}": forall p in probs. p(`<img src=x>`) < 1
        show "{"long" * 60}": uniform""",
    "cones.prop": 'worlds a, b check "cones": no_confusion(no_sure_loss)',
    "faulty.prop": "let x = </pre><script>",
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    assert cocredo("check", ".", "--format", "html", "-o", "report.html", cwd=folder).returncode == 2
    return (folder / "report.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, report):
    """Any error in the console, and any request for another file, fails the test."""
    with browser.new_context(offline=True) as context:
        page, faults = context.new_page(), []
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith((report, "data:")) or faults.append(request.url))
        page.goto(report)
        yield page
    assert faults == []


def listed(page):
    return page.locator("main .statement:visible .name").all_inner_texts()


def test_what_users_wrote_stays_text(page):
    assert page.title().startswith("Cocredo: 3 of 4 checks as expected")
    assert SCRIPT in listed(page) and "</pre><script>" in page.inner_text(".error")
    assert page.locator("script").count() == 1 and page.locator("img[src=x]").count() == 0


def test_filters_narrow_the_list(page):
    page.get_by_role("button", name="refuted 2").click()
    assert listed(page) == ["average: external_bayesianity", SCRIPT]
    page.get_by_role("button", name="needs attention").click()
    assert listed(page) == [SCRIPT]
    page.get_by_role("searchbox").fill("CONES")
    assert listed(page) == [] and page.is_visible("#none")
    page.get_by_role("button", name="all 5").click()
    assert listed(page) == ["cones"]


def test_a_failing_cell_opens_its_counterexample_even_when_filtered_out(page):
    page.get_by_role("button", name="certified 2").click()
    page.get_by_role("link", name="no 3w 2a").click()
    text = page.inner_text("dialog")
    assert all(part in text for part in ("with ps =", "rules.prop:3", "3 worlds, 2 agents; replayed", "expect refuted"))
    assert page.is_visible("dialog img")
    page.keyboard.press("Escape")
    assert not page.is_visible("dialog")


def test_pictures_load_and_have_descriptions(page):
    images = page.evaluate("[...document.images].map(each => [each.naturalWidth, each.alt])")
    assert all(width > 100 for width, _ in images)
    assert images[0][1] == "The plane of gambles on a, b, with: no_sure_loss: accepted; no_sure_loss: rejected"
    assert images[1][1].startswith("The triangle of probabilities on <img src=x>, b, c")


@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_never_scrolls_sideways(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.click("#unfold")
    assert page.evaluate("document.documentElement.scrollWidth") <= width

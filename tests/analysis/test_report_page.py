"""The report's page, in headless Chromium."""

import shutil

import pytest
from tiny import model_of, tiny_bundle

from rnng.transitions.system import stacks
from rnng.trees.tree import Leaf

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def tab():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("install chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser.new_page(viewport={"width": 380, "height": 700})
        browser.close()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a report. An error, a breach of its policy or a second request fails the test."""
    path, events = tmp_path / "page.html", []

    def note(event):
        events.append(getattr(event, "url", event))

    def open_report(model, text):
        html = model.report(text, input="tokens", beam=10)
        path.write_text(html, encoding="utf-8")
        tab.goto(path.as_uri())
        return tab

    for kind in "request", "pageerror", "console":
        tab.on(kind, note)
    yield open_report
    for kind in "request", "pageerror", "console":
        tab.remove_listener(kind, note)
    assert events == [path.as_uri()]


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def chip(item):
    if isinstance(item, str):
        return f"({item}"
    return item.word if isinstance(item, Leaf) else f"({item.label} {' '.join(item.words())})"


@pytest.mark.parametrize("system", ["", "/in-order", "/bottom-up"])
def test_every_step_shows_the_systems_stack(show, system):
    model = model_of(tiny_bundle("gated-attention" + system))
    page, tree = show(model, "a b c d"), model.parse("a b c d", beam=10)
    rules = model._model.bundle.network.space.system
    actions = rules.oracle(tree)
    steps = page.evaluate("""() => {
        const slider = document.querySelector("input");
        const all = (selector) => [...document.querySelectorAll(selector)].map(e => e.textContent);
        return Array.from({length: Number(slider.max) + 1}, (_, step) => {
            slider.value = step;
            slider.dispatchEvent(new Event("input"));
            return [".action", ".stack li", ".buffer li", "svg .label:not(.future)"].map(all);
        });
    }""")
    expected = stacks(rules, actions, tree.leaves())
    for step, (shown, stack) in enumerate(zip(steps, expected, strict=True)):
        (action,), chips, buffer, labels = shown
        kinds = [done.kind for done in actions[:step]]
        assert action == (str(actions[step - 1]) if step else "start")
        assert chips == list(map(chip, stack))
        assert buffer == tree.words()[kinds.count(0) :]
        assert len(labels) == kinds.count(rules.labelled)
    weights = [w for p in model.phrases(tree) if len(p.attention) > 1 for w in p.attention]
    assert sorted(map(float, texts(page, "text.weight"))) == pytest.approx(
        sorted(weights), abs=0.006
    )


def test_keys_and_clicks_step_one_sentence(show):
    page = show(model_of(tiny_bundle()), ["a b", "", "b a b"])
    first, last = texts(page, ".count")
    page.keyboard.press("ArrowLeft")
    length = int(first.split()[0])
    assert texts(page, ".count") == [f"{length - 1} / {length}", last]
    page.locator("article").last.locator(".column").first.click()
    page.keyboard.press("Shift+ArrowRight")
    assert texts(page, ".action")[1] == "GEN(a)"
    assert texts(page, ".rivals h3")[1] == "Competing parses after “a”"
    assert texts(page, ".badge") == ["wins", "wins"]
    assert texts(page, "h2")[1] == "2 Blank line"
    assert "--arch gated-attention" in page.inner_text("footer")


def test_markup_in_words_is_text(show):
    words = ["<b>", "&", "</script>", "<!--", "&amp;", "$data", '"', "中文"]
    page = show(model_of(tiny_bundle()), [words])
    assert texts(page, "svg .word") == words
    assert texts(page, "h2 bdi") == [" ".join(words)]
    assert page.locator("script").count() == 2
    assert "default-src 'none'" in page.get_attribute("meta[http-equiv]", "content")


def test_a_long_sentence_fits_a_narrow_window(show):
    page = show(model_of(tiny_bundle()), ["a b " * 30, "a" * 300, "a " * 501])
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert "limit" in page.inner_text(".failure")


def test_a_parser_has_no_surprisals_and_says_why(show):
    page = show(model_of(tiny_bundle("discriminative")), "a b")
    assert texts(page, "svg .word") == ["a", "b"] and not texts(page, ".column")
    assert "--arch stack-only" in page.inner_text("footer")

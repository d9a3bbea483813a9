"""The report's page, in headless Chromium."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from PIL import Image
from tiny import model_of, tiny_bundle
from tiny_backbone import on_backbone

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
PHONE, LAPTOP = {"width": 380, "height": 700}, {"width": 1366, "height": 650}


@pytest.fixture(scope="module")
def tab():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("install chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser.new_page()
        browser.close()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a report. An error, a breach of its policy or another request fails the test."""
    path, events = tmp_path / "page.html", []

    def note(event):
        events.append(getattr(event, "url", event))

    def open_report(model, text, input="tokens", window=PHONE, place="", **options):
        html = model.report(text, input=input, beam=10, **options)
        path.write_text(html, encoding="utf-8")
        tab.set_viewport_size(window)
        tab.goto(path.as_uri() + place)
        return tab

    for kind in "request", "pageerror", "console":
        tab.on(kind, note)
    yield open_report
    for kind in "request", "pageerror", "console":
        tab.remove_listener(kind, note)
    assert set(events) == {path.as_uri()}


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def saved(page, extension):
    with page.expect_download() as download:
        page.press(f"button[value={extension}]", "Enter")
    return download.value.suggested_filename, download.value.path()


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
    assert not page.inner_text("footer")


def test_markup_in_words_is_text(show):
    words = ["<b>", "&", "</script>", "<!--", "&amp;", "$data", '"', "中文"]
    page = show(model_of(tiny_bundle()), [words])
    assert texts(page, "svg .word") == words
    assert texts(page, "h2 bdi") == [" ".join(words)]
    figure = ElementTree.parse(saved(page, "svg")[1])
    assert set(words) <= {text.text for text in figure.iterfind(".//{*}text")}
    assert page.locator("script").count() == 2
    assert "default-src 'none'" in page.get_attribute("meta[http-equiv]", "content")


def test_every_appearance_of_a_word_goes_to_it(show):
    page = show(model_of(tiny_bundle()), "one two three")
    for place in "h2", ".stack", ".buffer", ".rivals li", ".tree":
        page.locator("input").fill(
            "0" if place == ".buffer" else page.get_attribute("input", "max")
        )
        page.locator(place).get_by_text("two", exact=True).first.click()
        assert texts(page, ".action") == ["GEN(two)"], place


def test_the_heading_is_the_sentence_as_typed(show):
    model, text = model_of(tiny_bundle(tokeniser="english")), 'He didn\'t say "no" (yet).'
    page = show(model, text, input="lines")
    assert texts(page, "h2 bdi") == [text] and "n't" in texts(page, "svg .word")


def test_a_link_keeps_the_sentence_the_step_and_the_theme(show):
    page = show(model_of(tiny_bundle()), ["a b", "b a b"])
    ink = "getComputedStyle(document.body).color"
    light = page.evaluate(ink)
    page.locator("input").last.fill("3")
    page.press("#theme", "Enter")
    page.wait_for_url("**/*#sentence=2&step=3&theme=dark")
    counts, dark = texts(page, ".count"), page.evaluate(ink)
    page.reload()
    assert texts(page, ".count") == counts and page.evaluate(ink) == dark != light
    page.evaluate("location.hash = 'sentence=1&step=0'")
    page.locator(".action", has_text="start").wait_for()
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(ink) == dark
    page.emulate_media(color_scheme="null")


def test_a_saved_figure_is_the_whole_step_and_stands_alone(show):
    page = show(model_of(tiny_bundle("gated-attention")), "a b " * 6)
    page.press("#theme", "Enter")
    page.locator("input").fill("9")
    name, path = saved(page, "svg")
    source, figure = path.read_text("utf-8"), ElementTree.parse(path).getroot()
    assert name == "sentence-1-step-9.svg"
    assert 'xml:space="preserve"' in source and "fill-opacity" in source  # which Inkscape needs
    assert not re.search(r"class=| opacity|[< ]style|var\(|foreignObject|href|light-dark", source)
    written = ["".join(text.itertext()) for text in figure.iterfind(".//{*}text")]
    shown = texts(page, ".word, .label, .value, .key li, .share, .rivals h3")
    assert set(shown) <= set(written)
    assert all(parse in " ".join(written) for parse in texts(page, ".parse"))
    size = [int(figure.get(side)) for side in ("width", "height")]
    assert size[0] > page.viewport_size["width"]
    with Image.open(saved(page, "png")[1]) as picture:
        assert picture.size == (3 * size[0], 3 * size[1])
        assert picture.getpixel((0, 0)) == (255, 255, 255, 255)  # whatever the theme
        ink = picture.convert("L").point(lambda grey: 255 - grey).getbbox()
        assert min(ink[:2]) > 0 and ink[2] < picture.width and ink[3] < picture.height


def test_printing_fits_a_sentence_to_a_page(show):
    page = show(model_of(tiny_bundle()), "a b " * 6)
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 1
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    box = page.locator(".figure").bounding_box()
    page.emulate_media(media="null")
    assert box["x"] + box["width"] <= 380 and len(texts(page, ".figure .word")) == 12


def test_the_backbone_stands_beside_the_grammar(show, saved_backbone):
    model, words = model_of(on_backbone(tiny_bundle(seed=5), saved_backbone())), list("abbaab")
    page = show(model, [words])
    measures = ["lm_surprisal", "syntactic_surprisal"]
    rows = model.surprisal([words], measures=[*measures, "reanalysis"], eos=True, beam=10)
    bars = [row[name] for row in rows for name in measures]
    del bars[-2]  # a backbone gives the end no surprisal
    assert list(map(float, texts(page, ".value"))) == pytest.approx(bars, abs=0.051)
    marks = [texts(column, ".taken-back") for column in page.locator(".column").all()]
    assert marks == [[str(row["reanalysis"])] if row["reanalysis"] else [] for row in rows]
    assert any(marks)


def test_a_long_sentence_fits_a_narrow_window_and_scrolls_by_key(show):
    page = show(model_of(tiny_bundle()), ["a b " * 30, "a" * 300, "a " * 501])
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert "limit" in page.inner_text(".failure")
    counts = texts(page, ".count")
    page.locator(".buffer").first.press("Tab")
    page.keyboard.press("ArrowRight")
    page.locator(".tree:focus").evaluate("""(tree) => new Promise((resolve) => {
        tree.scrollLeft ? resolve() : tree.addEventListener("scroll", () => resolve());
        setTimeout(resolve, 10000);
    })""")
    assert page.evaluate("document.activeElement.scrollLeft") and texts(page, ".count") == counts


def test_a_parser_has_no_surprisals_and_says_why(show):
    page = show(model_of(tiny_bundle("discriminative")), "a b")
    assert texts(page, "svg .word") == ["a", "b"] and not texts(page, ".value")
    assert "only a parser" in page.inner_text("footer") and "--" not in page.inner_text("body")


def test_inkscape_keeps_every_word_and_space_of_a_figure(show, tmp_path):
    if not (shutil.which("inkscape") and shutil.which("pdftotext")):
        pytest.skip("install inkscape and poppler-utils")
    page = show(model_of(tiny_bundle()), "one two three four")
    page.locator("h2").get_by_text("two").click()
    shutil.copy(saved(page, "svg")[1], tmp_path / "figure.svg")
    subprocess.run(["inkscape", "figure.svg", "-o", "figure.pdf"], cwd=tmp_path, check=True)
    text = subprocess.check_output(["pdftotext", "-raw", tmp_path / "figure.pdf", "-"], text=True)
    assert texts(page, ".word.future") == ["three", "four"]
    for written in texts(page, ".word, .parse, .rivals h3"):
        assert written in " ".join(text.split())


@pytest.mark.parametrize("unit", ["bits", "nats"])
def test_an_outlier_flattens_no_other_bar(show, saved_backbone, unit):
    model = model_of(on_backbone(tiny_bundle(), saved_backbone()))
    page = show(model, ["a b a", "a b a https://example.org/zq?x=17"], unit=unit)
    plain, odd = (
        [float(bar.get_attribute("height")) for bar in tree.locator(".surprisal").all()]
        for tree in page.locator(".tree").all()
    )
    assert max(plain) == odd[-1] == 63 and 50 < max(odd[:-1]) < 51
    assert [tree.locator("path.paper").count() for tree in page.locator(".tree").all()] == [0, 1]
    assert max(map(float, texts(page, ".value"))) > 100


@pytest.mark.parametrize("key", ["PageDown", "ArrowDown"])
def test_after_a_link_the_keys_that_scroll_still_scroll(show, key):
    page = show(model_of(tiny_bundle()), ["a b a"] * 3, place="#sentence=1&step=3")
    counts = texts(page, ".count")
    page.keyboard.press(key)
    page.wait_for_function("() => scrollY > 0")
    assert texts(page, ".count") == counts and counts[0].startswith("3 /")


def test_the_buffer_starts_at_the_next_word(show):
    page = show(model_of(tiny_bundle()), "a b " * 15, place="#sentence=1&step=0")
    assert page.locator(".buffer").evaluate("(box) => (box.scrollLeft = 200, box.scrollLeft)")
    page.keyboard.press("ArrowRight")
    assert page.locator(".buffer").evaluate("(box) => box.scrollLeft") == 0


def test_the_arrows_move_no_sentence_that_is_out_of_sight(show):
    page = show(model_of(tiny_bundle()), ["a b", "b a", *[""] * 20], place="#sentence=1&step=1")
    second = page.locator("article").nth(1)
    second.evaluate("(article) => scrollTo(0, article.offsetTop - 30)")
    page.keyboard.press("ArrowLeft")
    first_count, second_count = counts = texts(page, ".count")
    step, length = map(int, second_count.split("/"))
    assert first_count.startswith("1 /") and step == length - 1
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    page.keyboard.press("ArrowLeft")
    assert texts(page, ".count") == counts


def test_a_tree_of_fifty_words_can_be_fitted_to_a_laptop(show):
    page = show(model_of(tiny_bundle()), ["a b " * 25, "a b"], window=LAPTOP)
    tree = page.locator(".tree svg").first
    assert tree.bounding_box()["width"] > LAPTOP["width"]
    assert [button.is_visible() for button in page.locator(".fit").all()] == [True, False]
    page.locator(".fit").first.click()
    page.wait_for_url("**/*&fit=1")
    page.reload()
    box = tree.bounding_box()
    assert box["x"] + box["width"] <= LAPTOP["width"] and box["height"] < LAPTOP["height"]
    page.locator(".fit").first.click()
    assert tree.bounding_box()["width"] > LAPTOP["width"]


def test_the_slider_stays_under_the_finger(show):
    page = show(model_of(tiny_bundle()), "a b " * 6)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    slider = page.locator("input")
    box, scrolled = slider.bounding_box(), page.evaluate("scrollY")
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] - 5, y)
    page.mouse.down()
    page.mouse.move(box["x"], y, steps=5)
    page.mouse.up()
    assert texts(page, ".action") == ["start"] and scrolled > 0
    assert (slider.bounding_box(), page.evaluate("scrollY")) == (box, scrolled)

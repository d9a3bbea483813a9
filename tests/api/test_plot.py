import sys
from xml.etree import ElementTree

import pytest

from rnng.errors import RnngError
from rnng.reports.plot import MAX_SENTENCES, MAX_WORDS, check_plot, plot_surprisal

pytest.importorskip("matplotlib")

CAT = [("The", 3.0), ("cat", 9.5)]


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_the_name_picks_the_format(tmp_path, name, start):
    plot_surprisal([CAT], tmp_path / name, "bits")
    assert (tmp_path / name).read_bytes().startswith(start)


def test_words_stay_text(tmp_path):
    words = ["$x$", r"$\frac$", "<b>", "猫"]
    sentences = [[(word, 1.0) for word in words], [], [("a\0", None)]]
    plot_surprisal(sentences, tmp_path / "a.svg", "nats")
    found = {t.text for t in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")}
    assert found >= {*words, "a\ufffd", "3", "Surprisal (nats)"}


@pytest.mark.parametrize(
    ("sentences", "message"),
    [([[]], "nothing"), ([CAT] * (MAX_SENTENCES + 1), "up to"), ([CAT * MAX_WORDS], "up to")],
)
def test_size_is_limited(tmp_path, sentences, message):
    with pytest.raises(RnngError, match=message):
        plot_surprisal(sentences, tmp_path / "a.png", "bits")
    assert not any(tmp_path.iterdir())


def test_what_cannot_be_written_is_refused_early(tmp_path, monkeypatch):
    with pytest.raises(RnngError, match=r"\.png, \.svg or \.pdf"):
        check_plot(tmp_path / "a.gif")
    with pytest.raises(RnngError, match="folder that exists"):
        check_plot(tmp_path / "missing" / "a.png")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(RnngError, match="`plot` extra"):
        check_plot(tmp_path / "a.png")

import io
import sys

import pytest
from tiny import model_of, tiny_bundle

from rnng.cli import main
from rnng.io import progress
from rnng.runtime.workers import side_by_side


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def shown(monkeypatch, caplog):
    """Gives the count and total of a bar on a terminal, each time that it may be redrawn."""
    seen, draw = [], progress._Work.draw

    def watch(work):
        draw(work)
        seen.append((round(work.done[0], 6), work.bar.total))

    def start():
        monkeypatch.setattr(sys, "stderr", Terminal())
        monkeypatch.setattr(progress._Work, "draw", watch)
        caplog.set_level("INFO", "rnng")
        return seen

    return start


@pytest.mark.parametrize("options", [{}, {"recheck": 2}, {"batch_size": 1}])
def test_a_search_moves_the_bar_word_by_word_up_to_its_total(shown, options):
    seen = shown()
    model_of(tiny_bundle()).surprisal(["a b a", "", "b b"], beam=4, **options)
    assert seen == sorted(seen) and seen[-1] == (3, 3)
    assert len(set(seen)) > 5


@pytest.mark.parametrize("forked", [False, True])
def test_the_work_of_threads_and_processes_is_counted(shown, forked):
    def work(size):
        with progress.batch_of(size, worth=0.5):
            progress.advance(100)

    def results():
        for size in 2, 4:  # one at a time, since a race may lose a step
            side_by_side(lambda n: n and work(n), [size, 0], 2, forked)
        yield

    seen = shown()
    list(progress.tracked(results(), "working", 10))
    assert seen[-1] == (3, 10)


@pytest.mark.parametrize(
    ("arguments", "total"),
    [
        ("surprisal a.txt --input lines", 2),
        ("surprisal a.txt --input prose", 3),
        ("sample -n 4", 4),
    ],
)
def test_a_file_gives_a_total(shown, trained, tmp_path, monkeypatch, arguments, total):
    folder = trained("ngram")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("A cat sleeps. A dog sleeps.\nThe cat meows.\n")
    seen = shown()
    main([*arguments.split(), "-m", str(folder), "-o", "out"], standalone_mode=False)
    assert seen[-1] == (total, total)

import json

import pytest
from script_folder import run_main


@pytest.fixture
def results(module, tmp_path):
    scores = {"full-seed-1": 80, "full-seed-2": 83, "full-width=8-seed-1": 5, "lstm-seed-1": None}
    rows = {f"{run}, beam": {"f1": f1} for run, f1 in scores.items()}
    content = {"models": dict.fromkeys(scores), "rows": rows}
    (tmp_path / "claims-english.json").write_text(json.dumps(content))
    return module("seeds").Results(tmp_path)


def test_a_table_gathers_the_seeds_and_leaves_out_trials_and_empty_rows(module, results):
    rows = {"LSTM": (results, "lstm"), "RNNG": (results, "full")}
    table = module("claims_tables").table(rows, {"F1": module("seeds").F1}, with_range=True)
    assert table.splitlines()[2:] == ["| RNNG | 2 | 81.5 [80.0, 83.0] |"]


def test_the_committed_figures_can_be_drawn(module, tmp_path):
    run_main(module("words_read"), "--output", tmp_path / "picture.png")
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")

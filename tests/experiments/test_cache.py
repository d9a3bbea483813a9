def test_a_search_is_repeated_only_for_other_weights_or_options(module, tmp_path):
    calls = []

    @module("cache").cached
    def search(model, beam):
        calls.append(beam)
        return [(model / "weights").read_text(), beam]

    (tmp_path / "weights").write_text("old")
    assert search(tmp_path, beam=1) == search(tmp_path, beam=1) == ["old", 1]
    assert search(tmp_path, beam=2) == ["old", 2]
    (tmp_path / "weights").write_text("new")
    assert search(tmp_path, beam=1) == ["new", 1]
    assert calls == [1, 2, 1]

import gzip
import io
import lzma
import os
import sys

import pytest

from rnng.errors import RnngError
from rnng.io.files import list_files, locate, read_lines
from rnng.io.saving import write_atomically

LINES = [(1, "café"), (2, ""), (3, "end")]


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_lines_come_without_bom_or_line_end(tmp_path, start, line_end):
    (path := tmp_path / "a.txt").write_bytes(f"{start}café{line_end}{line_end}end".encode())
    assert list(read_lines(path)) == LINES


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_must_be_named(tmp_path, encoding):
    (path := tmp_path / "a.txt").write_text("café\n\nend\n", encoding)
    assert list(read_lines(path, encoding)) == LINES
    with pytest.raises(RnngError, match=r"a\.txt, line 1: .*`encoding`"):
        list(read_lines(path))


def test_a_bad_byte_is_named_by_its_own_line(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(b"fine\n" * 3000 + b"caf\xe9\n")
    with pytest.raises(RnngError, match="line 3001"):
        list(read_lines(path))


def test_unknown_encoding(tmp_path):
    (path := tmp_path / "a.txt").touch()
    with pytest.raises(RnngError, match="Unknown encoding 'klingon'"):
        list(read_lines(path, "klingon"))


@pytest.mark.parametrize("name", ["a.gz", "A.GZ"])
def test_gzip(tmp_path, name):
    (path := tmp_path / name).write_bytes(gzip.compress("café\n\nend".encode()))
    assert list(read_lines(path)) == LINES


@pytest.mark.parametrize("content", [b"plain text", gzip.compress(b"cut short", mtime=0)[:-9]])
def test_damaged_gzip(tmp_path, content):
    (path := tmp_path / "a.gz").write_bytes(content)
    with pytest.raises(RnngError, match="damaged gzip"):
        list(read_lines(path))


@pytest.mark.parametrize("name", ["a.xz", "A.XZ"])
def test_xz(tmp_path, name):
    (path := tmp_path / name).write_bytes(lzma.compress("café\n\nend".encode()))
    assert list(read_lines(path)) == LINES


@pytest.mark.parametrize("content", [b"plain text", lzma.compress(b"cut short")[:-9]])
def test_damaged_xz(tmp_path, content):
    (path := tmp_path / "a.xz").write_bytes(content)
    with pytest.raises(RnngError, match="damaged xz"):
        list(read_lines(path))


def test_missing_file(tmp_path):
    with pytest.raises(RnngError, match=r"absent\.txt: No such file"):
        list(read_lines(tmp_path / "absent.txt"))


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("café\n\nend".encode())))
    assert list(read_lines("-")) == LINES
    assert not sys.stdin.closed
    assert locate("-", 2) == "standard input, line 2"


def test_folders_are_listed_in_order_without_hidden_files(tmp_path):
    for name in ["b", "b.partial", "a/c", ".hidden", ".git/d"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list_files([tmp_path, "other"]) == [tmp_path / "a/c", tmp_path / "b", "other"]


def test_links_are_followed_or_named(tmp_path):
    for name in "corpus/v2/a", "elsewhere/b":
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    corpus, warnings = tmp_path / "corpus", []
    (corpus / "linked").symlink_to("../elsewhere")
    strays = {"dangling": "gone", "latest": "v2", "linked/back": "../corpus", "self": "self"}
    strays["up"] = ".."
    for name, target in strays.items():
        (corpus / name).symlink_to(target)
    assert list_files(corpus, warnings.append) == [corpus / "linked/b", corpus / "v2/a"]
    assert [one.split(" is left out")[0] for one in warnings] == [str(corpus / s) for s in strays]


def test_a_failed_write_leaves_the_old_content(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError("disk full")

    write_atomically(path := tmp_path / "a", b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="disk full"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_replaced_file_keeps_its_link_and_its_permissions(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_atomically(link, b"new")
    assert link.is_symlink() and (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (link := tmp_path / "link").symlink_to(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(link, b"new")
        assert reader.read() == b"new"
    assert pipe.is_fifo()

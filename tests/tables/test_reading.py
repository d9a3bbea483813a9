import gzip

import pytest

from rnng.errors import RnngError
from rnng.tables.reading import read_rows


@pytest.fixture
def read(tmp_path):
    def read(text, name="words.txt", **options):
        content = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return read_rows(tmp_path / name, "table", "word", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "id\tword\n007\tNA\n2\tso,\n",
        'id\tword\n007\tNA\n2\t"so,"\n',
        'id,word\n007,NA\n2,"so,"',
        '"id","word"\n"007",NA\n2,"so,"\n',
        "\ufeffID; Word \r\n007;NA\r\n2;so,\r\n;\r\n\r\n",
        "sep=:\nid:word\n007:NA\n2:so,\n",
        'My "study;\n;\nid;word\n007;NA\n2;so,\n',
        "Word\nid;word\n007;NA\n2;so,\n",
        "id;word\n007;NA;\n2;so,;\n",
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.tok.gz"])
def test_ways_to_save_one_table(read, text, name):
    assert read(text, name).rows == [["007", "NA"], ["2", "so,"]]


@pytest.mark.parametrize("layout", ["{word}\t{n}", "{n}\t{word}", "{word},{n}", "{word}"])
@pytest.mark.parametrize(
    "words", [['"', "a"], ['"', "a", '"'], ['"Hello', "you", 'there"'], ['"No"', 'he"', "said"]]
)
def test_the_quotation_marks_of_an_unquoted_file_are_kept(read, layout, words):
    text = "\n".join(layout.format(word=word, n="n") for word in ["word", *words])
    assert read(text).texts("word") == words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('word\tn\n""""\t1\n"""Hi"\t2\n', ['"', '"Hi']),
        ('word,n\n"two\nlines",1\nb,2\n', ["two\nlines", "b"]),
        ('word\tn\n"a"\t1\n"b"\t2\n', ["a", "b"]),
        ('word\tn\n"a"\t1\nb\t2\n', ['"a"', "b"]),
        ('word\n"so,"\n""\nword\n', ["so,", "", "word"]),
        ("n,word,note\n1,a\n\n3\n4,b,c\n", ["a", "", "", "b"]),
    ],
)
def test_cells(read, text, words):
    assert read(text).texts("word") == words


def test_options_settle_what_is_ambiguous(read):
    text = 'word\tn\tnote\n"a\t1\nb"\t2\n'
    with pytest.raises(RnngError, match=r"line 2.*line 3.*--quoting"):
        read(text)
    assert read(text, quoting="none").texts("word") == ['"a', 'b"']
    assert read(text, quoting="quoted").texts("word") == ["a\t1\nb"]
    assert read("word n\na 1\n", delimiter="space").rows == [["a", "1"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\ntoken;item\na;1\n", "Choose from 'token', 'item'"),
        ("token,item\na,1\nword,1\n", "Choose from 'token', 'item'"),
        ("token\na\nword\n", "Choose from 'token'"),
        ("", "empty"),
        ("word,n;word\n", "--delimiter"),
        ("word,n\nEngland,,1\n", "line 2: 3 cells"),
        ("n,word\n1,England,\n2,too\n", "line 2: 3 cells"),
        ('"word","n"\n"a,1\n', "line 2: a quoted cell"),
        ("word,n\na,1\nword,n\n", "line 3: repeats the header"),
        ("Word,WORD\na,b\n", "2 columns"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(RnngError, match=message):
        read(text).texts("word")

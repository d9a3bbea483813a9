"""Tables as labs have them give the sentences of a clean one, or a refusal that says how."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from rnng.errors import RnngError
from rnng.tables.alignment import align
from rnng.tables.reading import read_rows
from rnng.tables.table import Table

ENGLISH = {"tokeniser": "english", "max_tokens": 500}


def table_of(text):
    """Rows are written with `;` between them, and cells with `,`."""
    header, *rows = (row.split(",") for row in text.split(";"))
    return Table("t", header, rows, range(2, len(rows) + 2))


def aligned(text, column="word", **options):
    return align(table_of(text), column=column, **ENGLISH | options)


def prefixes(alignment):
    """For each output row, all that a model would have read by its last token."""
    values = (
        [" ".join(one.words[:n]) for n in range(1, len(one.words) + 1)]
        for one in alignment.sentences
    )
    return [tokens[-1] if tokens else None for tokens in alignment.gather(values)]


@pytest.fixture
def read(tmp_path):
    def read(text, column, name="t.txt", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_rows(tmp_path / name, "table", column, **options)

    return read


@given(st.permutations(range(12)), st.sampled_from(["sentence", "text"]))
def test_with_positions_the_order_of_rows_changes_nothing(order, context):
    words = [
        "Bees",
        "hum.",
        "Do",
        "they",
        "ever",
        "sleep?",
        "No",
        "one",
        "knows",
        "at",
        "all",
        "yet.",
    ]
    rows = [f"{word},{n // 11},{n}" for n, word in enumerate(words)]
    tidy = aligned(";".join(["word,item,n", *rows]), group="item", context=context)
    text = ";".join(["word,item,n", *(rows[n] for n in order)])
    shuffled = aligned(text, group="item", position="n", context=context)
    assert prefixes(shuffled) == [prefixes(tidy)[n] for n in order]
    assert sorted([order[n] for n in rows] for rows in shuffled.readings) == tidy.readings


def test_readers_who_share_a_position_share_its_word(caplog):
    text = "word,n,reader;Bees,1,a;Bees,1,b;do,2,b;hum.,3,a;hum.,3,b"
    alignment = aligned(text, position="n")
    assert prefixes(alignment) == ["Bees", "Bees", "Bees do", "Bees do hum .", "Bees do hum ."]
    _, rows = alignment.with_columns(["x"], [[1], [None], [2], [3], [None]])
    assert [row[-1] for row in rows] == [1, 1, 2, 3, 3]
    assert not caplog.text
    with pytest.raises(RnngError, match=r"line 3: 'Ants' has the same 'n' as 'Bees'.*`group`"):
        aligned("word,n;Bees,1;Ants,1", position="n")
    with pytest.raises(RnngError, match="line 3: `position` needs a number"):
        aligned("word,n;Bees,1;hum,two", position="n")


def test_positions_may_start_again_in_each_sentence():
    text = "word,s,n;on,10,2;hum,9,2;Go,10,1;Bees,9,1"
    alignment = aligned(text, sentence="s", position="n", context="text")
    assert [[one.words for one in text] for text in alignment.texts] == [
        [["Bees", "hum"], ["Go", "on"]]
    ]


def test_each_cloze_word_follows_its_own_context():
    text = "before,word;It rained. Bees,hum;,Bees;Bees do,not sleep.;Bees,"
    alignment = aligned(text, context_column="before")
    assert prefixes(alignment) == ["Bees hum", "Bees", "Bees do not sleep .", None]
    assert [one.last_row for one in alignment.occurrences] == [None, None, 2]
    in_context = aligned(text, context_column="before", context="text")
    assert prefixes(in_context) == prefixes(alignment)
    assert [one.words for one in in_context.texts[0]] == [["It", "rained", "."], ["Bees", "hum"]]


def test_cloze_rows_with_positions_follow_one_another():
    alignment = aligned("c,word,n;A bee,hums,3;A,bee,2", context_column="c", position="n")
    assert (prefixes(alignment), alignment.readings) == (["A bee hums", "A bee"], [[1, 0]])


def test_regions_are_joined_in_the_order_given():
    alignment = aligned("b,a,c;hum,Wild bees,here.;,Go,on.;,,", ["a", "1", "c"])
    header, rows = alignment.with_columns(["read"], [[one] for one in prefixes(alignment)])
    assert header[3:] == ["region", "word_number", "word", "read"]
    assert [row[3:] for row in rows] == [
        ["a", 1, "Wild", "Wild"],
        ["a", 2, "bees", "Wild bees"],
        ["b", 3, "hum", "Wild bees hum"],
        ["c", 4, "here.", "Wild bees hum here ."],
        ["a", 1, "Go", "Go"],
        ["c", 2, "on.", "Go on ."],
        [None] * 4,
    ]


@pytest.mark.parametrize("words", ["go on now go on now", "no no go go"])
def test_words_that_are_said_again_are_no_new_reading(words):
    rows = [f"{word},{onset}" for onset, word in enumerate(words.split())]
    assert prefixes(aligned(";".join(["word,onset", *rows])))[-1] == words


def test_markers_are_passed_over_and_are_silence():
    text = "word,onset,duration;we,0,.2;sp,.2,.1;left,.3,.2;<sil>,.5,.4;it,.9,.1;poured,1,.3"
    skip = ["sp", "<sil>"]
    assert prefixes(aligned(text, skip=skip))[-1] == "we left it poured"
    paused = aligned(text, skip=skip, pause=0.4, context="text")
    assert prefixes(paused) == ["we", None, "we left", None, "it", "it poured"]
    assert paused.readings == [[0, 2, 4, 5]] and len(paused.texts) == 1


@pytest.mark.parametrize(
    ("words", "options", "expected"),
    [
        ("Wild_bees;/;hum.", {"separator": ["_", "/"]}, "Wild bees hum ."),
        (
            "Wild / bees;hum and/or fly",
            {"skip": "/", "rows": "words"},
            "Wild bees hum and / or fly",
        ),
        ("SO;I'M;IN", {"lowercase": True}, "so I 'm in"),
        ("Well%2C;go", {}, "Well , go"),
        ("<b>Bees</b>;hum<br>", {}, "Bees hum"),
        ("<s>;Bees;hum.<EOS>", {}, "Bees hum ."),
        ("Bees;hum<eos>;So;do;I;</s>;Go", {}, "Go"),
        ("Well%2C;go", {"as_is": True}, "Well % 2C go"),
    ],
)
def test_spellings_are_mended(words, options, expected, caplog):
    assert prefixes(aligned(f"word;{words}", **options))[-1] == expected
    assert "WARNING" not in caplog.text


@pytest.mark.parametrize(
    ("text", "options", "refusal"),
    [
        ("word,zone;do,2;hum.,3;Bees,1", {}, "line 4: 'zone' does not rise.*`position`"),
        ("word,x;a,1;c,3;b,2;d,4;e,5", {}, "line 4: 'x' does not rise"),
        ("word,n;a,1;b,2;c,3;e,5", {"position": "n"}, "line 5: 'n' jumps from 3 to 5"),
        ("item,word;A,bee;A bee,hums", {}, "'item'.*`context_column`"),
        ("word,Word_Number;bee,2;hums,3;on,4", {}, "never 1"),
        ("word,zone;a,1;b,2;c,3;e,5", {}, "line 5: 'zone' jumps from 3 to 5"),
        ("word;a;a;b;b", {}, "line 3: this word repeats"),
        ("word;7;12", {}, "only numbers"),
        ("word;wild_bees;hum", {}, "'wild_bees'.*`separator`"),
        ("word;Wild bees / hum.", {}, "holds '/'.*`separator`"),
        ("word;Wild bees/hum.;Tame ones/do too.", {}, "holds '/'.*`separator`"),
        ("word;we;sp;left;<sil>;n/a", {}, "line 3.*'sp', '<sil>', 'n/a'.*`skip`"),
        (";".join(["word", *(f"w{n}" for n in range(60))]), {}, "60 words.*`sentence`.*`pause`"),
    ],
)
def test_doubtful_tables_are_refused_unless_read_as_they_are(text, options, refusal):
    with pytest.raises(RnngError, match=f"{refusal}.*`as_is=True`"):
        aligned(text, **options)
    assert None not in prefixes(aligned(text, as_is=True, **options))


def test_a_transcripts_markers_are_skipped_and_counted(caplog):
    caplog.set_level("INFO", "rnng")
    text = "word,onset,duration;we,0,.2;sp,.2,.1;left,.3,.2;{BR},.5,.4;it,.9,.1"
    assert prefixes(aligned(text)) == ["we", None, "we left", None, "we left it"]
    assert "line 3: skipped markers of silence and noise such as 'sp', in 2 of" in caplog.text


def test_no_pause_is_measured_beside_a_word_with_no_times():
    text = "word,onset,duration;we,0,.2;kept,.2,.2;40,,;bees,1.1,.2;so,2,.2"
    assert prefixes(aligned(text, pause=0.5))[-2:] == ["we kept 40 bees", "so"]
    with pytest.raises(RnngError, match="`pause` needs a number"):
        aligned("word,onset,duration;we,,;left,,", pause=0.5)


def test_spillover_does_not_cross_a_missing_cloze_word():
    text = "c,word,n;A,bee,2;A bee,may,3;A bee may,hum,4;A bee may hum all,day,6"
    assert aligned(text, context_column="c", position="n").readings == [[0, 1, 2], [3]]


@pytest.mark.parametrize(
    "text",
    [
        "word,position,rt;Bees,1,300;hum.,2,250;So,1,410;do,2,200;I.,3,333",
        "word,length;and/or,6;50%,3;[1],3;e.g.,4;Spain,5",
        "so_far,word;,A;A,bee;A bee,hums.",
        "word,context;Bees,A neutral one;hum.,A neutral one",
        "word,word_id;Bees,101;hum,102;on.,103;So,201;do,202;I.,203",
        "word,IA_ID;Bees,2;hum,3;on.,4",
        "word,zone,rank;a,1,2;b,2,1;c,3,5;d,4,3;e,5,4",
        "word,zone;Wild bees,1;hum,3;all,4;day,5;long.,6",
    ],
)
def test_a_clean_table_draws_no_warning(text, caplog):
    aligned(text)
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("naturalstories/all_stories.tok", {"column": "word", "group": "item"}),
        ("sap/garden_paths.csv", {"column": "sentence"}),
    ],
)
def test_published_tables_draw_no_warning(data, name, layout, caplog):
    assert align(read_rows(data / name, "table", layout["column"]), **ENGLISH | layout).sentences
    assert not caplog.text


@pytest.mark.parametrize(
    "text",
    [
        '"id" "word"\n"1" 7 "\\"So,"\n"2" 7 "we go"\n',
        '"id"\t"word"\n"a"\t7\t"\\"So,"\n"b"\t7\t"we go"\n',
        '"id" "word"\n7 "\\"So,"\n7 "we go"\n',
    ],
)
def test_what_r_writes(read, text):
    table = read(text, "word")
    assert (table.texts("id"), table.texts("word")) == (["7", "7"], ['"So,', "we go"])


def test_bare_row_names_are_read_aloud(read, caplog):
    caplog.set_level("INFO", "rnng")
    assert read("id word\n1 7 Bees\n2 7 hum.\n", "word").rows[1] == ["2", "7", "hum."]
    assert "row names" in caplog.text
    assert read("id,word,\n1,7,Bees,\n2,7,hum.,\n", "word").texts("word") == ["Bees", "hum."]


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("a;1;Well, go.\nb;2;So, stay.\n", "3"),
        ('a,"Well, go."\nb,"So, stay."\n', "2"),
        ("Well, go.\t1\nSo, stay.\t2\n", "1"),
        ("Well, go.\nSo, stay.\n", "1"),
    ],
)
def test_no_header(read, text, column, caplog):
    table = read(text, column, no_header=True)
    assert (table.texts(column), table.labels) == (["Well, go.", "So, stay."], [1, 2])
    assert not caplog.text
    assert align(table, column=column, **ENGLISH).sentences
    with pytest.raises(RnngError, match="--no-header"):
        align(read(text, column), column=column, **ENGLISH)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_with_no_header_a_row_may_be_longer_than_the_first(read, delimiter):
    table = read("Bees,1\nhum.,2,late\n".replace(",", delimiter), "1", no_header=True)
    assert table.rows == [["Bees", "1", None], ["hum.", "2", "late"]]


@pytest.mark.parametrize("row", ["2,Well, go.", "2,England,"])
def test_with_no_header_a_comma_still_cuts_no_cell(read, row):
    with pytest.raises(RnngError, match="line 2: 3 cells"):
        read(f"1,Go.\n{row}\n3,Stay.\n", "2", no_header=True)


def test_a_column_with_no_heading_goes_by_its_number(read, tmp_path):
    book = Workbook()
    for row in ["My study"], ["id", None, "other"], [1, "Bees hum.", "x"]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert read_rows(tmp_path / "t.xlsx", "table", "2").texts("2") == ["Bees hum."]
    assert read("id,\n1,Bees hum.\n", "2").texts("2") == ["Bees hum."]
    assert read("2,1\na,b\n", "2").texts("2") == ["a"]  # a name comes first
    with pytest.raises(RnngError, match="there is no column 3"):
        read("a,b\n1,2\n", "3")


def test_text_that_is_named_xls(read):
    report = "IA_LABEL\tTIME\nBees \t.\n".encode("utf-16")
    assert read(report, "IA_LABEL", "r.xls", encoding="utf-16").rows == [["Bees ", "."]]
    with pytest.raises(RnngError, match=r"`encoding`.*utf-16"):
        read(report, "IA_LABEL", "r.xls")
    with pytest.raises(RnngError, match="Save it as xlsx"):
        read(b"\xd0\xcf\x11\xe0", "word", "r.xls")

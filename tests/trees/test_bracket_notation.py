import pytest

from rnng.errors import RnngError
from rnng.trees.normalise import normalise
from rnng.trees.tree import parse_brackets


def parse(text):
    return list(parse_brackets(enumerate(text.split("\n"), 1), "a.mrg"))


def normalised(text, **options):
    [(_, root)] = parse(text)
    tree = normalise(root, **options)
    return tree and str(tree)


def test_any_line_layout():
    found = parse("(S (A a))(S\n\t(B\nb)\u00a0(C c)\n)\n\n(D d)")
    assert [(line, str(root)) for line, root in found] == [
        (1, "(S (A a))"),
        (1, "(S (B b) (C c))"),
        (6, "(D d)"),
    ]


@pytest.mark.parametrize(
    "before",
    ["<DOC>\n<S ID=1>\n", "<S ID=1> ", "# a (remark\n", "%% a\n", "*x* (c) *x*\n", "/* a\n(b */\n"],
)
def test_mark_up_between_trees_is_skipped(before):
    assert [str(root) for _, root in parse(f"{before}(S (A a)) </S>\n</DOC>")] == ["(S (A a))"]


def test_comment_marks_inside_a_tree_are_words():
    [(_, tree)] = parse("(S (#\n#) (SYM\n<) (CD 10\u2009000))")
    assert tree.words() == ["#", "<", "10\u2009000"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S (A a))\n(S (A a)\n(S (A a))", "line 2: unbalanced .* lacks"),
        ("(S (A a))\n(S (A a)))", "line 2: unbalanced .* extra"),
        ("Plain text.", "line 1: 'Plain text.' is outside any tree"),
        ("(S (A a) b)", "line 1: the word 'b' has no tag"),
        ("(S b (A a))", "line 1: the word 'b' has no tag"),
        ("\n/* open", "line 2: this comment never ends"),
        ("(S " * 5000, "line 1: this tree is nested more than 200"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_name_their_line(text, message):
    with pytest.raises(RnngError, match=f"a.mrg, {message}"):
        parse(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("( (S (NP-SBJ (-NONE- *)) (VP=2 (VB go))))", "(S (VP (VB go)))"),
        ("( (IP;x (N-D a) (CODE b)) (ID 1))", "(IP (N-D a))"),
        ("(TOP (S (CODE (A a)) ( (B b))))", "(S (B b))"),
        ("(ROOT (VP (VB go)) (. .))", "(ROOT (VP (VB go)) (. .))"),
        ("( (UH hi))", "(ROOT (UH hi))"),
        ("(UH hi)", "(ROOT (UH hi))"),
        ("(S (SYM *) (CD 0) (JJ well-off))", "(S (SYM *) (CD 0) (JJ well-off))"),
        ("( (CODE <p>))", None),
        ("(())", None),
    ],
)
def test_normalising(text, expected):
    assert normalised(text) == expected


def test_dropping_traces():
    assert normalised("(S (NP (NP *T*-1)) (C 0) (CD 10))", drop_traces=True) == "(S (CD 10))"


@pytest.mark.parametrize(
    ("leaf", "word"), [("fór-fara", "fór"), ("a-bs-a-b", "a-bs"), ("---", "-"), ("já", "já")]
)
def test_stripping_lemmas(leaf, word):
    assert normalised(f"(S (X {leaf}))", strip_lemmas=True) == f"(S (X {word}))"


def test_a_tree_on_the_line_of_a_comment_is_read():
    found = parse("/* 1 */ (S (A a))\n/* x\n*/ (S (C c))\n/* y */ a note")
    assert [root.words() for _, root in found] == [["a"], ["c"]]


@pytest.mark.parametrize(
    "text",
    [
        "(S (PRN (-LRB- () (CD 3) (-RRB- ))) (. .))",
        "(S (LS 1) (-RRB- )))",
        "(S (SYM :() (SYM :)))",
        '(S (NE Ida) ($( ") (ITJ Hallo))',
    ],
)
def test_bare_brackets_are_to_be_escaped(text):
    with pytest.raises(RnngError, match=r"line 2: .*[Ee]scape"):
        parse(f"(S ($ $))\n{text}")


def test_a_word_in_bare_brackets_is_not_lost_but_an_empty_phrase_goes():
    assert normalised("(TOP ())") is None
    assert normalised("(S (NP-SBJ ) (VB go))") == "(S (VB go))"
    with pytest.raises(RnngError, match=r"line 1: \(a\) holds no word"):
        normalised("(S (LS (a)) (VB go))")


@pytest.mark.parametrize(
    ("text", "learnt", "expected"),
    [
        ("(S1 (S (A a)))", (), "(S (A a))"),
        ("( (VROOT (S (A a)) ($. .)))", (), "(ROOT (S (A a)) ($. .))"),
        ("(S (S1 (A a)))", (), "(S (S1 (A a)))"),
        ("(VROOT (S (A a)))", {"VROOT"}, "(VROOT (S (A a)))"),
        ("(ROOT (S (A a)))", {"ROOT"}, "(S (A a))"),
        ("(NP##x=y##-SB ($.##lem=--|_## .) (N##lem=### #) (## a))", (), "(NP ($. .) (N #) (## a))"),
        ("(NP (N##n=pl## a))", {"N##n=pl##"}, "(NP (N##n=pl## a))"),
    ],
)
def test_outer_brackets_and_features_go_unless_a_model_has_learnt_them(text, learnt, expected):
    assert normalised(text, learnt=learnt) == expected

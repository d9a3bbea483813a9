import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import trees

from rnng import Leaf, RnngError, Tree, read_trees
from rnng.dependencies.conllu import read_conllu, write_conllu
from rnng.dependencies.convert import convert
from rnng.dependencies.heads import load_rules
from rnng.metrics.attachment import check_alignment, score_attachments
from rnng.trees.tree import parse_brackets

CONTENT, COLLINS = load_rules("content"), load_rules("collins")


def parse(text):
    return next(parse_brackets([(1, text)], "test"))[1]


def shown(tree, heads):
    return " ".join(f"{arc.head}:{arc.relation}" for arc in convert(tree, heads))


@pytest.mark.parametrize(
    ("text", "arcs"),
    [
        (
            "(S (NP (DT The) (NN cat)) (VP (MD may) (VP (VB sit) (PP (IN on) (NP (PRP it))))))",
            "2:det 4:nsubj 4:aux 0:root 6:case 4:obl",
        ),
        (
            "(S (NP (NP (NNP Ada) (NNP King) (POS 's)) (NN cat)) (VP (VBZ is) (ADJP (JJ old))))",
            "4:nmod:poss 1:flat 1:case 6:nsubj 6:cop 0:root",
        ),
        (
            "(S (NP (EX There)) (VP (VBP are) (NP (CD two) (NNS cats))) (. .))",
            "2:expl 0:root 4:nummod 2:nsubj 2:punct",
        ),
        (
            "(NP (NNS cats) (, ,) (NNS dogs) (CC and) (JJ white) (NNS mice))",
            "0:root 3:punct 1:conj 6:cc 6:amod 1:conj",
        ),
        (
            "(NP (NP (NNS cats)) (SBAR (WHNP (WDT that)) (S (VP (VBD were) (VP (VBN fed))))))",
            "0:root 4:nsubj:pass 4:aux:pass 1:acl:relcl",
        ),
        (
            "(VP (VB Ask) (S (NP (PRP me)) (VP (TO to) (VP (VB do) (NP (PRP us)) (NP (CD 2))))))",
            "0:root 1:obj 4:mark 1:xcomp 4:iobj 4:obj",
        ),
        (
            "(VP (VB Say) (SBAR (IN that) (S (NP (PRP I)) (VP (VBD left)))))",
            "0:root 4:mark 4:nsubj 1:ccomp",
        ),
        (
            "(VP (VB Go) (SBAR (IN if) (S (NP (PRP I)) (VP (VBP do)))))",
            "0:root 4:mark 4:nsubj 1:advcl",
        ),
        (
            "(VP (VB Go) (PP (IN because) (IN of) (NP (RB ill) (HYPH -) (VBN fed) (NNS cats))))",
            "0:root 7:case 2:fixed 6:advmod 6:punct 7:amod 1:obl",
        ),
        ("(X (XX “) (X (XX Cats) (XX purr)) (XX .))", "2:punct 0:root 2:dep 2:punct"),
    ],
)
def test_english_relations(text, arcs):
    assert shown(parse(text), CONTENT) == arcs


LEFT = "(SBAR (IN that) (S (NP (PRP he)) (VP (VBD left))))"


@pytest.mark.parametrize(
    ("text", "arcs"),
    [
        (
            f"(S (NP (DT The) (NN problem)) (VP (VBZ is) {LEFT}))",
            "2:det 6:nsubj:outer 6:cop 6:mark 6:nsubj 0:root",
        ),
        (
            f"(S (S (VP (VBG Losing))) (VP (VBZ is) {LEFT}))",
            "5:csubj:outer 5:cop 5:mark 5:nsubj 0:root",
        ),
        (
            "(S (NP (PRP I)) (VP (VBD left)) (, ,) (NP (NNP Ed)))",
            "2:nsubj 0:root 4:punct 2:vocative",
        ),
        (
            "(SBAR (NP (NNS days)) (IN after) (S (NP (PRP he)) (VP (VBD left))))",
            "4:obl:unmarked 4:mark 4:nsubj 0:root",
        ),
        (
            "(SBARQ (WHNP (WP What)) (SQ (VBD did) (NP (PRP you)) (VP (VB give) (NP (PRP her)))))",
            "4:obj 4:aux 4:nsubj 0:root 4:iobj",
        ),
        (
            "(SBAR (WHNP (WDT which)) (S (NP (PRP I)) (VP (VBD did) (NP (PRP it)))))",
            "3:obl 3:nsubj 0:root 3:obj",
        ),
        (
            "(VP (VB Pay) (NP (PRP me)) (PRT (RP back)) (NP (CD ten)))",
            "0:root 1:iobj 1:compound:prt 1:obj",
        ),
        ("(NP (QP (JJR more) (IN than) (CD ten)))", "3:advmod 1:fixed 0:root"),
        ("(NP (QP (IN at) (JJS least) (CD ten)))", "2:case 3:nmod 0:root"),
        ("(NP (QP (DT all) (IN of)) (DT the) (NNS cats))", "0:root 4:case 4:det 1:nmod"),
        ("(VP (ADVP (UH Well)) (VB go))", "2:discourse 0:root"),
        ("(NP (QP (RB very) (JJ few)) (NNS cats))", "2:advmod 3:amod 0:root"),
        (
            "(VP (VP (VB sit)) (CONJP (CC and) (RB then)) (VP (VB go)))",
            "0:root 4:cc 4:advmod 1:conj",
        ),
        (
            "(VP (VP (VB sit)) (CONJP (RB not) (RB even)) (VP (VB go)))",
            "0:root 4:cc 2:fixed 1:conj",
        ),
        (
            "(VP (VB Walk) (, ,) (ADVP (RB slowly)) (PP (IN to) (NP (PRP me))))",
            "0:root 3:punct 1:advmod 5:case 1:obl",
        ),
        ("(PP (NP (NNS days)) (IN before) (NP (NN war)))", "3:nmod:unmarked 3:case 0:root"),
    ],
)
def test_relations_keep_the_rules_of_uds_validator(text, arcs):
    assert shown(parse(text), CONTENT) == arcs


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("(NP (QP (IN about) (CD 5)))", "ADV NUM"),
        ("(NP (QP (JJR more) (IN than) (CD ten)))", "ADJ ADP NUM"),
        ("(PP (JJ such) (IN as) (NP (NNS cats)))", "ADP ADP NOUN"),
    ],
)
def test_a_part_of_speech_suits_its_relation(text, tags):
    tree = parse(text)
    (sentence,) = conllu.parse(write_conllu(tree, convert(tree, CONTENT), 1))
    assert [token["upos"] for token in sentence] == tags.split()


def test_other_heads_give_plain_relations():
    tree = parse("(S (NP (DT The) (NN cat)) (VP (MD may) (VP (VB sit))) (. .))")
    assert shown(tree, COLLINS) == "2:dep 3:dep 0:root 3:dep 3:punct"
    assert shown(tree, [0, 0, 1, 0]) == "0:root 1:dep 4:dep 1:dep 1:punct"


@pytest.mark.parametrize("choices", [[], [2], [-1], [0, 0]])
def test_choices_must_fit_the_tree(choices):
    with pytest.raises(RnngError, match="each phrase"):
        convert(parse("(NP (DT a) (NN cat))"), choices)


LABELS = "S SBAR SQ VP VP NP NP NP PP ADJP QP PRN WHNP CONJP NAME FIXED X"
TAGS = "NN NNP DT JJ RB VBZ VBN IN TO CC CC , , HYPH EX POS CD XX"
WORDS = ["is", "as", "well", "cat", ",", "(", "_", "#", "a  b", "a\tb", "a\u2028b", "1-2", "="]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(trees(LABELS.split(), WORDS, 10, tags=TAGS.split()), st.randoms(use_true_random=True))
def test_any_heads_give_one_valid_tree(tree, random):
    opened, choices = [], []
    for node in tree.walk():
        if node is None:
            choices.append(random.randrange(len(opened.pop().children)))
        elif isinstance(node, Tree):
            opened.append(node)
    for heads in CONTENT, COLLINS, choices:
        arcs = convert(tree, heads)
        assert [arc for arc in arcs if not arc.head or arc.relation == "root"] == [(0, "root")]
        (sentence,) = conllu.parse(write_conllu(tree, arcs, 1) + "\n")
        assert [token["form"].split() for token in sentence] == [w.split() for w in tree.words()]
        assert [(token["head"], token["deprel"]) for token in sentence] == arcs
        reached = [sentence.to_tree()]
        for node in reached:
            reached.extend(node.children)
        assert len(reached) == len(arcs)  # a cycle would be out of the root's reach


@pytest.mark.parametrize("heads", [CONTENT, COLLINS, [1] * 1200], ids=["content", "collins", "own"])
def test_depth_is_no_obstacle(heads):
    tree = Leaf("VB", "go")
    for _ in range(1200):
        tree = Tree("VP", (Leaf("MD", "may"), tree))
    assert [arc.head for arc in convert(tree, heads)].count(0) == 1


def test_gum_is_converted_well(data):
    treebank, gold = read_trees(data / "gum/dev.mrg"), read_conllu(data / "gum/dev.conllu")
    check_alignment(gold, [tree.words() for tree in treebank], "dev.conllu")
    scores = score_attachments(gold, [convert(tree, CONTENT) for tree in treebank])
    assert scores["uas"] >= 89
    assert scores["las"] >= 85

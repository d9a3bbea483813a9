import pickle
import subprocess
import sys

import pytest
from toy import SENTENCE, TREE

import rnng
from rnng import RnngError

spacy = pytest.importorskip("spacy")

TEXT = "\n the hungry cat\n\nsees  a dog. a horse sleeps.\n"


def pipeline(folder, **options):
    nlp = spacy.blank("en")
    nlp.add_pipe("rnng", config={"model": str(folder), "options": options})
    return nlp


@pytest.fixture(scope="module")
def nlp(trained):
    return pipeline(trained())


def described(doc):
    spans = [span for sentence in doc.sents for span in sentence._.constituents]
    return [(s.start, s.end, s._.parse_string) for s in spans], [t._.surprisal for t in doc]


def test_attributes_are_those_of_benepar(nlp):
    (sentence,) = nlp(SENTENCE).sents
    assert (sentence._.parse_string, sentence._.labels, sentence._.parent) == (TREE, ("S",), None)
    subject, predicate, stop = sentence._.children
    assert (subject.text, subject._.labels, stop._.labels) == ("the hungry cat", ("NP",), ())
    assert predicate._.parent == sentence and sentence[2]._.parent == subject
    assert sentence[2]._.parse_string == "(NN cat)" and not list(stop._.children)
    assert [span.text for span in predicate._.constituents] == [
        *("sees a dog", "sees", "a dog", "a", "dog")
    ]
    with pytest.raises(RnngError, match="'cat sees' is not a constituent"):
        _ = sentence[2:4]._.labels


def test_white_space_is_in_no_tree_and_changes_no_surprisal(nlp, trained):
    doc = nlp(TEXT)
    first, second, _ = doc.sents
    assert first._.parse_string == TREE and next(first._.children)._.parent == first
    assert second[2]._.labels == ("VP",) and second[2]._.parse_string == "(VP (VBZ sleeps))"
    rows = rnng.load(trained()).surprisal([SENTENCE, "a horse sleeps."])
    found = [token._.surprisal for token in doc if not token.is_space]
    assert found == pytest.approx([row["surprisal"] for row in rows], abs=1e-4)
    spaces = [(t._.surprisal, t._.labels, t._.parent) for t in doc if t.is_space]
    assert spaces == [(None, (), None)] * 4
    assert [described(doc)[0] for doc in nlp.pipe(["", " "])] == [[], [(0, 1, "")]]


def test_it_survives_docbin_and_a_saved_pipeline(nlp, tmp_path):
    docs = list(nlp.pipe([TEXT, SENTENCE]))
    stored = spacy.tokens.DocBin(docs=docs, store_user_data=True).to_bytes()
    nlp.to_disk(tmp_path)
    again = spacy.load(tmp_path)
    restored = spacy.tokens.DocBin().from_bytes(stored).get_docs(again.vocab)
    assert list(map(described, restored)) == list(map(described, docs))
    assert described(again(TEXT))[0] == described(docs[0])[0]


def test_tokens_that_changed_since_are_refused(nlp):
    doc = nlp(SENTENCE)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])
    with pytest.raises(RnngError, match="has no tree"):
        _ = doc[:]._.parse_string


def test_a_model_gives_what_it_can(trained, caplog):
    parsed, scored = (pipeline(trained(arch))(SENTENCE) for arch in ("discriminative", "lstm"))
    assert parsed[:]._.parse_string == TREE and parsed[0]._.surprisal is None
    assert scored[:]._.parse_string == "" and scored[0]._.surprisal > 0
    long, short, _ = pipeline(trained(), max_tokens=5)(TEXT).sents
    assert long._.parse_string == "" and short._.labels == ("S",)
    assert "past the limit" in caplog.text


def test_spacy_finds_the_component_and_other_users_of_spacy_pay_nothing():
    code = """if True:
        import sys, spacy
        assert spacy.blank("en").has_factory("rnng") and "rnng.api" not in sys.modules
        assert not spacy.tokens.Span.has_extension("labels")
    """
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_it_can_be_sent_to_worker_processes(nlp):
    sent = nlp.get_pipe("rnng"), spacy.tokens.underscore.Underscore.get_state()
    component, _ = pickle.loads(pickle.dumps(sent))
    assert component(nlp.make_doc(SENTENCE))[:]._.parse_string == TREE

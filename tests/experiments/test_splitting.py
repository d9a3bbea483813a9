import pytest


@pytest.fixture
def splitting(module):
    return module("splitting")


def test_a_heading_costs_a_boundary_unless_it_ends_a_paragraph(splitting):
    documents, split = [["Cats", "They purr.", "They sleep."]], splitting.split_sentences
    assert splitting.score_sentences(split, documents) == {"gold": 2, "f1": 66.67}
    paragraphs = splitting.paragraphs(documents)
    assert splitting.score_sentences(split, paragraphs) == {"gold": 1, "f1": 100}


def test_a_token_needs_both_of_its_ends(splitting):
    found = splitting.score_tokens("spaces", [("It isn't here", ["It", "is", "n't", "here"])])
    assert found["f1"] == pytest.approx(100 * 2 * 2 / (4 + 3), abs=0.01)

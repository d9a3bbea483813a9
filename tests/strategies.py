"""Hypothesis strategies that several test files share."""

from collections.abc import Sequence

from hypothesis import strategies as st

from rnng.trees.tree import NO_TAG, Leaf, Tree

Choices = Sequence[str] | st.SearchStrategy[str]


def trees(
    labels: Choices = ("S", "NP", "VP"),
    words: Choices = ("a", "b", "c"),
    max_leaves: int = 8,
    *,
    tags: Choices = (NO_TAG,),
) -> st.SearchStrategy[Tree]:
    """Trees of any shape, with unary chains of up to three phrases, and no empty phrase."""
    leaves = st.builds(Leaf, _one_of(tags), _one_of(words))
    return st.lists(leaves, min_size=1, max_size=max_leaves).flatmap(
        lambda leaves: trees_over(leaves, labels)
    )


@st.composite
def trees_over(draw: st.DrawFn, leaves: Sequence[Leaf], labels: Choices) -> Tree:
    """Trees over exactly these leaves."""

    def build(span: Sequence[Leaf], fewest_phrases: int) -> Tree | Leaf:
        nodes: Sequence[Tree | Leaf] = span
        if len(span) > 1:
            cuts = sorted(draw(st.sets(st.integers(1, len(span) - 1), min_size=1)))
            parts = [span[i:j] for i, j in zip([0, *cuts], [*cuts, len(span)], strict=True)]
            nodes = [build(part, min(len(part) - 1, 1)) for part in parts]
        for _ in range(max(fewest_phrases, draw(st.sampled_from([0, 1, 1, 1, 2, 3])))):
            nodes = [Tree(draw(_one_of(labels)), tuple(nodes))]
        return nodes[0]

    return build(leaves, 1)


def _one_of(choices: Choices) -> st.SearchStrategy[str]:
    return choices if isinstance(choices, st.SearchStrategy) else st.sampled_from(list(choices))

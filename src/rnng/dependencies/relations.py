"""Universal Dependencies relations for English phrases whose heads are content words."""

from collections.abc import Iterator

from rnng.dependencies.nodes import Node
from rnng.dependencies.regroup import EXIST, NOMINALS, NOUNS
from rnng.dependencies.tags import is_punctuation


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


_CLAUSES = _set("S SINV SQ SBAR SBARQ VP")
_VERBS = _set("VB VBD VBG VBN VBP VBZ MD COPULA")
_ADJECTIVES = _set("JJ JJR JJS ADJP WHADJP AFX")
_ADVERBS = _set("RB RBR RBS WRB ADVP WHADVP")
_PREPOSITIONAL = _set("PP WHPP")
_MARKERS = _set("IN TO FIXED")
_CONJUNCTIONS = _set("CC CONJP")
_LEAD_INS = _set("cc punct advmod")
_TIMES = _set(
    """today tomorrow tonight yesterday time times day days week weeks month months year years
    morning night monday tuesday wednesday thursday friday saturday sunday"""
)
_ANYWHERE = {
    "CC": "cc",
    "CONJP": "cc",
    "INTJ": "discourse",
    "LS": "discourse",
    "LST": "discourse",
    "UH": "discourse",
    "PDT": "det:predet",
    "POS": "case",
    "PRP$": "nmod:poss",
    "WP$": "nmod:poss",
    "PRT": "compound:prt",
}


def english_links(phrase: Node) -> Iterator[tuple[Node, Node, str]]:
    """Each child but the head, with the sibling that it depends on and its relation."""
    conjuncts = set(_conjuncts(phrase))
    relations = {
        i: "conj" if i in conjuncts else _relation(phrase, i)
        for i in range(len(phrase.children))
        if i != phrase.head_index
    }
    for i, relation in relations.items():
        yield phrase.children[i], phrase.children[_governor(phrase, i, relations)], relation


def _governor(phrase: Node, index: int, relations: dict[int, str]) -> int:
    """The head, or else a sibling that depends on the head, so that there is no cycle."""
    relation = relations[index]
    if index < phrase.head_index:
        # A comma goes with the phrase that it sets off.
        if phrase.children[index].category == "," and relations.get(index - 1, "punct") != "punct":
            return index - 1
    elif relation in _LEAD_INS:
        for i in range(index + 1, len(phrase.children)):
            if relations[i] not in _LEAD_INS:
                return i if relations[i] == "conj" or relation == "punct" else phrase.head_index
    return phrase.head_index


def _conjuncts(phrase: Node) -> Iterator[int]:
    """The children that are coordinated with the head."""
    categories, kind = [child.category for child in phrase.children], phrase.head.category
    is_list = kind == "VP" or (kind == "NP" and categories.count(kind) > 2)
    after_conjunction = False
    for i in range(phrase.head_index + 1, len(categories)):
        category, later = categories[i], categories[i + 1 :]
        if category in _CONJUNCTIONS:
            after_conjunction = True
            continue
        if category == kind:
            found = after_conjunction or is_list or not _CONJUNCTIONS.isdisjoint(later)
        else:
            found = after_conjunction and kind not in later
        if found and not is_punctuation(phrase.children[i].leaf):
            after_conjunction = False
            yield i


def _relation(phrase: Node, index: int) -> str:
    child = phrase.children[index]
    if is_punctuation(child.leaf):
        return "punct"
    if phrase.category in ("NAME", "FIXED"):
        return "flat" if phrase.category == "NAME" else "fixed"
    if child.category in _ANYWHERE:
        return _ANYWHERE[child.category]
    if phrase.category in NOMINALS:
        return _in_nominal(phrase, index)
    if phrase.category in _PREPOSITIONAL and child.category in _MARKERS | _VERBS:
        return "mark" if phrase.head.category in _CLAUSES else "case"
    if child.category in _CLAUSES:
        return _of_clause(phrase, index)
    if child.category in ("NP", "WHNP"):
        return _of_argument(phrase, index)
    return _of_modifier(phrase, child)


def _in_nominal(phrase: Node, index: int) -> str:
    """The relation of anything in a noun phrase."""
    child, before = phrase.children[index], index < phrase.head_index
    category = child.category
    if category in ("DT", "WDT", "WP"):
        return "det"
    if category in _ADVERBS or category == "FIXED":
        return "advmod"
    if category in _PREPOSITIONAL:
        return "acl" if child.head.category == "S" else "nmod"
    if category in ("CD", "QP"):
        return "nummod" if before or phrase.head.category == "$" else "nmod:unmarked"
    if category in _ADJECTIVES or (before and category in _VERBS | {"VP", "UCP"}):
        return "amod"
    if before:
        is_owner = child.children and child.children[-1].category == "POS"
        return "nmod:poss" if is_owner else "compound"
    if category == "SBAR" and child.opener(("NP", "WHNP")) and not child.opener(("IN",)):
        return "acl:relcl"
    if category in _CLAUSES or category == "RRC":
        return "acl"
    if child.leaf.tag == "CD":
        return "dep" if category == "PRN" else "nmod:unmarked"
    if category == "PRN":
        return "parataxis" if child.head.category in _CLAUSES else "appos"
    return "appos" if category in NOMINALS | NOUNS else "dep"


def _of_clause(phrase: Node, index: int) -> str:
    """The relation of a clause that is not in a noun phrase."""
    child, head = phrase.children[index], phrase.head
    has_subject = child.opener(("NP",)) is not None
    if phrase.category in ("VP", "ADJP") and index > phrase.head_index:
        marker = child.opener(_MARKERS | {"WHADVP"}) if child.category == "SBAR" else None
        if head.category == "VP" or (marker and marker.word not in ("that", "whether", "how")):
            return "advcl"
        if has_subject or child.category != "S":
            return "ccomp"
        return "advcl" if phrase.children[index - 1].category in (",", "PP") else "xcomp"
    if head.category == "VP" and index + 1 == phrase.head_index and not phrase.opener(("NP",)):
        return "csubj"
    if child.category == "SBAR" or (child.category == "S" and not has_subject):
        return "advcl"
    # Reported speech comes before its verb: "It is late," she said.
    return "ccomp" if head.category == "VP" and index < phrase.head_index else "parataxis"


def _of_argument(phrase: Node, index: int) -> str:
    """The relation of a noun phrase that is not in another."""
    child, head = phrase.children[index], phrase.head
    later = [sibling.category for sibling in phrase.children[index + 1 :]]
    if child.leaf.tag == "EX":
        return "expl"
    if child.category == "WHNP" and head.opener(("NP",)):
        return "obj"
    if phrase.category == "VP":
        if child.word in _TIMES or index < phrase.head_index:
            return "obl:unmarked"
        if head.leaf is EXIST:
            return "nsubj"
        return "iobj" if later[:1] == ["NP"] else "obj"
    if phrase.category in _CLAUSES:
        if "NP" in later[: max(phrase.head_index - index - 1, 0)]:
            return "vocative" if child.leaf.tag == "NNP" else "obl:unmarked"
        return "nsubj:pass" if phrase.leaf.tag == "VBN" and phrase.opener(("COPULA",)) else "nsubj"
    return "obl:unmarked" if phrase.category in ("ADJP", "ADVP", "PP") else "parataxis"


def _of_modifier(phrase: Node, child: Node) -> str:
    """The relation of any other child that is not in a noun phrase."""
    category, in_clause = child.category, phrase.category in _CLAUSES
    if phrase.category == "QP":
        return "compound" if category == "CD" else "advmod"
    if category in _PREPOSITIONAL:
        return "advcl" if child.head.category in _CLAUSES else "obl"
    if category == "PRN":
        return "dep" if child.leaf.tag == "CD" else "parataxis"
    if category == "COPULA":
        if phrase.head.category != "VP" or not phrase.leaf.tag.startswith("VB"):
            return "cop"
        return "aux:pass" if phrase.leaf.tag == "VBN" else "aux"
    if category in _VERBS and in_clause:
        return "aux"
    if category in _MARKERS:
        return "mark" if in_clause else "case"
    if category == "DT":
        return "mark" if in_clause else "det"
    if category in _ADJECTIVES and phrase.category == "VP":
        return "xcomp"
    if category in _ADVERBS | _ADJECTIVES:
        return "advmod"
    return "compound" if category in NOUNS else "dep"

"""A toy treebank, from a grammar small enough for a tiny model to learn in seconds."""

import random
import re


def toy_trees(count, seed):
    rng = random.Random(seed)

    def noun_phrase():
        adjective = f" (JJ {rng.choice(['big', 'hungry'])})" * (rng.random() < 0.3)
        noun = rng.choice(["cat", "dog", "barn", "horse"])
        return f"(NP (DT {rng.choice(['the', 'a'])}){adjective} (NN {noun}))"

    def verb_phrase():
        if rng.random() < 0.4:
            return f"(VP (VBZ {rng.choice(['meows', 'sleeps'])}))"
        place = f" (PP (IN near) {noun_phrase()})" * (rng.random() < 0.3)
        return f"(VP (VBZ {rng.choice(['sees', 'likes'])}) {noun_phrase()}{place})"

    return "".join(f"( (S {noun_phrase()} {verb_phrase()} (. .)) )\n" for _ in range(count))


def toy_text(count, seed):
    """Sentences of the same grammar, each a paragraph."""
    sentences = (re.findall(r"([a-z]+)\)", tree) for tree in toy_trees(count, seed).splitlines())
    return "".join(f"{' '.join(words)}.\n\n" for words in sentences)


SENTENCE = "the hungry cat sees a dog."
TREE = "(S (NP (DT the) (JJ hungry) (NN cat)) (VP (VBZ sees) (NP (DT a) (NN dog))) (. .))"
QUICK = {
    "size": "tiny",
    "epochs": 3,
    "batch_size": 8,
    "learning_rate": 0.03,
    "tokeniser": "english",
}

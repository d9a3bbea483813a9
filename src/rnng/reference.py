"""The generative Recurrent Neural Network Grammar (Dyer et al., 2016), one action at a time.

An RNNG generates a sentence x and its tree y from the top down, with three kinds of action:

    (S (NP The cat) (VP meows))
    NT(S) NT(NP) GEN(The) GEN(cat) REDUCE NT(VP) GEN(meows) REDUCE REDUCE

A tree has just one such sequence, so p(x, y) = Π_t p(a_t | a_<t). The rest of the package computes
the same numbers for many sentences at once, and searches over y. The tests hold it to this file.

    from rnng import Tree, reference
    model = reference.load()  # english-masc, or name a folder
    print(model.log_prob(Tree.from_string("(S (NP (PRP It)) (VP (VBZ works)))")), model.sample())

Unlike in the paper, a word's embedding is also its row of the word softmax, and a model may spell a
word in several pieces, with a GEN for each. Dropout matters only in training, and is left out.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from rnng.errors import RnngError
from rnng.io.files import PathLike
from rnng.models.bundle import Bundle
from rnng.storage import folder, hub
from rnng.storage.reference_weights import NOT_COVERED, reference_weights
from rnng.text.vocabulary import Vocabulary
from rnng.transitions.top_down import TopDown
from rnng.trees.tree import NO_TAG, Leaf, Tree

GEN, REDUCE, NT = 0, 1, 2  # actions are numbered, and NT + i opens the i-th nonterminal
Step = tuple[int, int | None]  # an action and, if it is GEN, the number of its word
ENCODERS = "stack", "history", "buffer"


class Config(NamedTuple):
    vocabulary: Vocabulary  # Σ
    nonterminals: Sequence[str]  # N
    class_sizes: Sequence[int]  # words are numbered class by class
    width: int = 256
    action_width: int = 16
    layers: int = 2
    activation: Callable[[Tensor], Tensor] = torch.relu  # tanh in the paper, ReLU in its code
    encoders: Sequence[str] = ENCODERS  # an ablation has fewer
    max_open: int = 100  # nonterminals open at once
    max_streak: int = 20  # nonterminals opened in a row


class StackLSTM:
    """Each item keeps the LSTM's state after it, so a push is one step and a pop costs nothing."""

    def __init__(self, lstm: nn.LSTM, guard: Tensor) -> None:
        self.lstm = lstm
        self.vectors = [guard]  # stays at the bottom, so that an empty stack has a summary too
        self.states = [lstm(guard[None])[1]]

    def push(self, vector: Tensor) -> None:
        _, state = self.lstm(vector[None], self.states[-1])
        self.vectors.append(vector)
        self.states.append(state)

    def pop_from(self, place: int) -> list[Tensor]:
        popped = self.vectors[place:]
        del self.vectors[place:], self.states[place:]
        return popped

    def summary(self) -> Tensor:
        hidden: Tensor = self.states[-1][0]  # [layers, width]
        return hidden[-1]


class State:
    """All that has been generated so far, as the three encoders see it."""

    def __init__(self, model: "RNNG") -> None:
        guard = model.nonterminal_embeddings[-1]
        self.stack = StackLSTM(model.stack_lstm, guard)  # s: open nonterminals, words and phrases
        self.history = StackLSTM(model.history_lstm, model.action_embeddings[0])  # h: the actions
        self.buffer = StackLSTM(model.buffer_lstm, guard)  # o: the words
        self.open: list[int] = []  # where on the stack the open nonterminals are
        self.streak = 0  # how many of them are at the very top
        self.inside_word = False  # whether the last GEN was a piece that leaves its word unfinished


class RNNG(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, width, labels = config, config.width, len(config.nonterminals)
        actions = NT + labels
        # The three encoders and what they read. Each table has one more row, for a guard.
        self.nonterminal_embeddings = nn.Parameter(torch.randn(labels + 1, width))
        self.action_embeddings = nn.Parameter(torch.randn(1 + actions, config.action_width))
        self.stack_lstm = nn.LSTM(width, width, config.layers)
        self.history_lstm = nn.LSTM(config.action_width, width, config.layers)
        self.buffer_lstm = nn.LSTM(width, width, config.layers)
        # From a phrase's children to one vector.
        self.rightward_lstm = nn.LSTM(width, width)
        self.leftward_lstm = nn.LSTM(width, width)
        self.composition = nn.Linear(2 * width, width)
        # From the encoders to the next action and word.
        self.mix = nn.Linear(len(config.encoders) * width, width)
        self.action_logits = nn.Linear(width, actions)
        self.class_logits = nn.Linear(width, len(config.class_sizes))
        self.word_logits = nn.Linear(width, len(config.vocabulary))

    def summarise(self, state: State) -> Tensor:
        """u_t = f(W [s_t; h_t; o_t] + c), from which the next action and word are predicted."""
        summaries = [getattr(state, name).summary() for name in self.config.encoders]
        return self.config.activation(self.mix(torch.cat(summaries)))

    def action_log_probs(self, state: State, u: Tensor) -> Tensor:
        """log p(a | u_t) for every action: a softmax over those that are legal."""
        logits, config = self.action_logits(u), self.config
        legal = torch.zeros_like(logits, dtype=torch.bool)
        legal[GEN] = len(state.open) > 0
        if not state.inside_word:
            legal[REDUCE] = len(state.open) > 0 and state.streak == 0  # a phrase needs a child
            legal[NT:] = len(state.open) < config.max_open and state.streak < config.max_streak
        return torch.where(legal, logits, -torch.inf).log_softmax(0)

    def word_log_probs(self, u: Tensor) -> Tensor:
        """log p(w | u_t) = log p(class of w | u_t) + log p(w | its class, u_t), for every word."""
        classes = self.class_logits(u).log_softmax(0)
        members = self.word_logits(u).split(list(self.config.class_sizes))
        return torch.cat([c + w.log_softmax(0) for c, w in zip(classes, members, strict=True)])

    def compose(self, label: Tensor, children: list[Tensor]) -> Tensor:
        """A phrase's vector, from a BiLSTM that reads the label first in both directions."""
        rightward, _ = self.rightward_lstm(torch.stack([label, *children]))
        leftward, _ = self.leftward_lstm(torch.stack([label, *reversed(children)]))
        return self.config.activation(self.composition(torch.cat([rightward[-1], leftward[-1]])))

    def advance(self, state: State, action: int, word: int | None) -> None:
        """Carry out an action. Each one pushes exactly one vector on the stack."""
        if word is not None:  # GEN
            vector = self.word_logits.weight[word]
            state.buffer.push(vector)
            state.inside_word = self.config.vocabulary.continues[word].item()
        elif action == REDUCE:
            label, *children = state.stack.pop_from(state.open.pop())
            vector = self.compose(label, children)
        else:
            vector = self.nonterminal_embeddings[action - NT]
            state.open.append(len(state.stack.vectors))
        state.stack.push(vector)
        state.history.push(self.action_embeddings[1 + action])
        state.streak = state.streak + 1 if action >= NT else 0

    def oracle(self, tree: Tree) -> Iterator[Step]:
        """The steps that generate a tree and its words. Part-of-speech tags play no part."""
        vocabulary, nonterminals = self.config.vocabulary, self.config.nonterminals
        words = iter(vocabulary.encode(tree.words()))
        for node in tree.walk():
            if node is None:  # a closing bracket
                yield REDUCE, None
            elif isinstance(node, Tree):
                if node.label not in nonterminals:
                    raise RnngError(f"No label {node.label}. Use one of {' '.join(nonterminals)}.")
                yield NT + nonterminals.index(node.label), None
            else:
                while vocabulary.continues[word := next(words)]:  # a piece that is not the last
                    yield GEN, word
                yield GEN, word

    def log_prob(self, tree: Tree) -> Tensor:
        """log p(x, y) in nats. Training maximises its sum over a treebank."""
        state, terms = State(self), []
        for action, word in self.oracle(tree):
            u = self.summarise(state)
            terms.append(self.action_log_probs(state, u)[action])
            if word is not None:
                terms.append(self.word_log_probs(u)[word])
            self.advance(state, action, word)
        return torch.stack(terms).sum()

    @torch.no_grad()
    def sample(self, max_steps: int = 10_000) -> Tree:
        """Draw (x, y) from p(x, y). There is no end symbol: a sentence ends as its root closes."""
        state, steps = State(self), []
        for _ in range(max_steps):
            u = self.summarise(state)
            action = draw(self.action_log_probs(state, u))
            word = draw(self.word_log_probs(u)) if action == GEN else None
            self.advance(state, action, word)
            steps.append((action, word))
            if not state.open:
                return self.build_tree(steps)
        raise RnngError(f"The sentence had not ended after {max_steps:,} steps. Draw again.")

    def build_tree(self, steps: Sequence[Step]) -> Tree:
        """The inverse of `oracle`."""
        vocabulary = self.config.vocabulary
        words = iter(vocabulary.decode([word for _, word in steps if word is not None]))
        labels: list[str] = []  # of the open phrases
        children: list[list[Tree | Leaf]] = [[]]  # of each of them, after a list for the root
        for action, word in steps:
            if action >= NT:
                labels.append(self.config.nonterminals[action - NT])
                children.append([])
            elif action == REDUCE:
                phrase = Tree(labels.pop(), tuple(children.pop()))
                children[-1].append(phrase)
            elif not vocabulary.continues[word]:
                children[-1].append(Leaf(NO_TAG, next(words)))
        return phrase


def draw(log_probs: Tensor) -> int:
    return int(torch.multinomial(log_probs.exp(), 1))


# That is the whole model. What follows fills it with the weights that `rnng train` has learnt.


def load(model: PathLike = "english-masc") -> RNNG:
    """Open a model folder or a Hugging Face Hub id, or else the packaged model that is top-down."""
    return from_bundle(folder.load(hub.find_folder(model)))


def from_bundle(bundle: Bundle) -> RNNG:
    """A copy of a fast model, with its weights."""
    fast, settings = bundle.generator, bundle.settings
    if fast is None or not isinstance(fast.space.system, TopDown):
        raise RnngError(NOT_COVERED)
    weights = reference_weights(dict(fast.named_parameters()))
    config = Config(
        vocabulary=fast.vocabulary,
        nonterminals=fast.space.labels,
        class_sizes=bundle.lexicon.class_sizes,
        width=settings.width,
        layers=settings.layers,
        activation=getattr(torch, settings.activation),
        encoders=[name for name in ENCODERS if getattr(settings.design, name)],
        max_open=fast.space.system.max_open,
        max_streak=fast.space.system.max_streak,
    )
    model = RNNG(config).to(weights["mix.weight"].dtype)
    model.load_state_dict(weights, strict=False)  # an ablation has none for what it leaves out
    return model

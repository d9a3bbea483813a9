"""The RNNGs as the papers state them: a list for the stack, one action at a time, autograd."""

from collections import namedtuple

import torch

from rnng.models.discriminative import Parser
from rnng.transitions.in_order import InOrder
from rnng.transitions.system import Action, Kind, trace


def read(layers, vectors):
    """The last output of an LSTM over these vectors."""
    for layer in layers:
        hidden = cell = torch.zeros(len(layer.recurrent), dtype=torch.float64)
        outputs = []
        for vector in vectors:
            i, f, o, g = (vector @ layer.weight + hidden @ layer.recurrent + layer.bias).chunk(4)
            cell = f.sigmoid() * cell + i.sigmoid() * g.tanh()
            hidden = o.sigmoid() * cell.tanh()
            outputs.append(hidden)
        vectors = outputs
    return vectors[-1]


def compose(composition, label, children):
    rightward = read([composition.rightward], [label, *children])
    leftward = read([composition.leftward], [label, *reversed(children)])
    return composition.activation.apply(composition.output(torch.cat([rightward, leftward])))


def word_log_prob(softmax, state, word):
    logits = softmax.vectors @ state + softmax.bias
    members = torch.as_tensor(softmax.class_of == softmax.class_of[word])
    of_class = softmax.classes(state).log_softmax(0)[softmax.class_of[word]]
    return of_class + logits[word] - logits[members].logsumexp(0)


def affine(layer, vector):
    return layer.weight @ vector + (0 if layer.bias is None else layer.bias)


def attend(attention, label, embedding, children, state):
    """The gated vector, and the weights."""
    children = torch.stack(children)
    if attention.bilstm is not None:
        children = attention.bilstm(children)[0]
    query = affine(attention.query_state, state) + affine(attention.query_label, embedding)
    weights = (children @ query).softmax(0)
    mixture, own = weights @ children, attention.label_vectors[label]
    gate = (affine(attention.gate_label, own) + affine(attention.gate_mixture, mixture)).sigmoid()
    vector = gate * own + (1 - gate) * mixture
    if attention.bilstm is not None:
        vector = attention.activation.apply(affine(attention.output, vector))
    return vector, weights


def break_stick(head, state, earlier, fewest, size, label):
    """log p(size, label | REDUCE). `earlier` has the state at each item, from the top down."""
    total = 0
    for count, item in enumerate(earlier[:size], 1):
        hidden = (affine(head.present, state) + affine(head.earlier, item)).relu()
        logits = affine(head.output, hidden)
        stop = 0 if count < fewest else 1 if count == len(earlier) else logits[0].sigmoid()
        total = total + torch.as_tensor(stop if count == size else 1 - stop).double().log()
    return total + logits[1:].log_softmax(0)[label]


# A word has a vector for each piece. An open phrase has a label. `state` had it on top.
Item = namedtuple("Item", "vectors label state", defaults=[None, None])


def tree_log_prob(network, tree):
    encoder, space, system = network.encoder, network.space, network.space.system
    parser, words = isinstance(network, Parser), tree.words()
    if parser:
        tokens = list(network.tokens([words]))
        spellings = [[(None, vector)] for vector in tokens]
    else:
        encoded = [network.vocabulary.encode([word]) for word in words]
        spellings = [[(n, network.word_head.vectors[n]) for n in numbers] for numbers in encoded]
    guard = encoder.nonterminal_embeddings[-1]
    total, stack, history, output, done = (
        0,
        [],
        [encoder.history and encoder.action_embeddings[0]],
        [],
        0,
    )

    def summary():
        parts = []
        if encoder.stack:
            parts.append(
                read(encoder.stack.layers, [guard, *(v for i in stack for v in i.vectors)])
            )
        if encoder.history:
            parts.append(read(encoder.history.layers, history))
        if encoder.buffer and not parser:
            parts.append(read(encoder.buffer.lstm.layers, [guard, *output]))
        if parser:
            parts.append(read(network.buffer.layers, [network.guard[0], *tokens[done:][::-1]]))
        return encoder.activation.apply(affine(encoder.mix, torch.cat(parts)))

    def remember(choice):
        history.append(encoder.history and encoder.action_embeddings[1 + choices.index(choice)])

    choices = [Action(kind) for kind in system.plain]
    choices += [Action(system.labelled, label) for label in space.labels]
    actions = system.oracle(tree)
    for (kind, symbol, size), counts in zip(actions, trace(system, actions), strict=False):
        state = summary()
        stack[-1:] = [item._replace(state=state) for item in stack[-1:]]
        label = space.labels.index(symbol) if kind == system.labelled else None
        choice = Action(kind, "" if label is None else symbol)

        legal, viable = system.legal(counts), system.viable(counts, len(words) - done)
        kinds = [*system.plain, Kind.REDUCE] if space.sized else [c.kind for c in choices]
        allowed = torch.tensor([bool(legal[k] and (not parser or viable[k])) for k in kinds])
        logits = affine(network.action_head.kinds if space.sized else network.action_head, state)
        place = kinds.index(kind) if space.sized else choices.index(choice)
        total = total + logits[place] - logits[allowed].logsumexp(0)
        if size:
            earlier, fewest = [item.state for item in reversed(stack)], system.extents(counts)[0]
            total = total + break_stick(network.action_head, state, earlier, fewest, size, label)

        if kind == Kind.SHIFT:
            stack.append(Item([]))
            for number, vector in spellings[done]:
                if not parser:
                    state = summary() if stack[-1].vectors else state
                    total = total + word_log_prob(network.word_head, state, number)
                stack[-1].vectors.append(vector)
                output.append(vector)
                remember(choice)
            done += 1
            continue
        remember(choice)
        if kind == Kind.OPEN:
            stack.append(Item([encoder.nonterminal_embeddings[label]], label))
        elif kind == Kind.REDUCE:
            popped = []
            while len(popped) < size or (not size and stack[-1].label is None):
                popped.insert(0, stack.pop())
            if not size:
                label = stack.pop().label
                popped[:0] = [stack.pop()] if isinstance(system, InOrder) else []
            vector, children = (
                encoder.nonterminal_embeddings[label],
                [v for i in popped for v in i.vectors],
            )
            if encoder.contextual:
                vector, _ = attend(encoder.composition, label, vector, children, state)
            elif encoder.stack:
                vector = compose(encoder.composition, vector, children)
            stack.append(Item([vector]))
    return total

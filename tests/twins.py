"""The RNNGs as the papers state them: a list for the stack, one action at a time, autograd."""

import torch

from rnng.models.discriminative import Parser
from rnng.transitions.system import Kind, trace


def read(layers, vectors):
    """The last output of an LSTM over these vectors."""
    for layer in layers:
        hidden = memory = torch.zeros(len(layer.recurrent), dtype=torch.float64)
        outputs = []
        for vector in vectors:
            i, f, o, g = (vector @ layer.weight + hidden @ layer.recurrent + layer.bias).chunk(4)
            memory = f.sigmoid() * memory + i.sigmoid() * g.tanh()
            hidden = o.sigmoid() * memory.tanh()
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


def tree_log_prob(network, tree):
    encoder, space = network.encoder, network.space
    parser = isinstance(network, Parser)
    numbers = None if parser else network.vocabulary.encode(tree.words())
    tokens = list(network.tokens([tree.words()]) if parser else network.words.vectors[numbers])
    guard = encoder.markers[-1]
    actions = space.derive(tree)
    kinds = [space.actions[action].kind for action in actions]

    total, stack, done = 0, [], 0  # a stack item is (vector, is an open phrase)
    for time, counts in enumerate(trace(space.system, kinds)[:-1]):
        parts = []
        if encoder.stack:
            parts.append(read(encoder.stack.layers, [guard, *(vector for vector, _ in stack)]))
        if encoder.history:
            past = [encoder.actions[0], *(encoder.actions[a + 1] for a in actions[:time])]
            parts.append(read(encoder.history.layers, past))
        if encoder.output:
            parts.append(read(encoder.output.layers, [guard, *tokens[:done]]))
        if parser:
            parts.append(read(network.buffer.layers, [network.guard[0], *tokens[done:][::-1]]))
        state = encoder.activation.apply(encoder.mix.weight @ torch.cat(parts) + encoder.mix.bias)

        legal, viable = space.system.legal(counts), space.system.viable(counts, len(tokens) - done)
        allowed = [legal[a.kind] and (not parser or viable[a.kind]) for a in space.actions]
        logits = network.actions(state)
        total = total + logits[actions[time]] - logits[torch.tensor(allowed)].logsumexp(0)

        if kinds[time] == Kind.OPEN:
            stack.append((encoder.markers[actions[time] - 2], True))
        elif kinds[time] == Kind.SHIFT:
            if not parser:
                total = total + word_log_prob(network.words, state, numbers[done])
            stack.append((tokens[done], False))
            done += 1
        else:
            children = []
            while not stack[-1][1]:
                children.insert(0, stack.pop()[0])
            label = stack.pop()[0]
            vector = compose(encoder.composition, label, children) if encoder.stack else label
            stack.append((vector, False))
    return total

"""Run by the peer's Python, in its checkout: its own word numbers and logits on prepared trees."""

import sys

import torch
from beam_search import load_model
from data import Dataset

checkpoint_path, prepared, out = sys.argv[1:]
checkpoint = torch.load(checkpoint_path, weights_only=False)
vocabulary, actions = checkpoint["vocab"], checkpoint["action_dict"]
model = load_model(checkpoint, actions, vocabulary).eval()

logits = {"actions": [], "words": []}
model.action_mlp.register_forward_hook(lambda _, __, output: logits["actions"].append(output))
model.vocab_mlp.register_forward_hook(lambda _, __, output: logits["words"].append(output))
oracle = checkpoint["args"]["strategy"]
sentences = Dataset.from_json(prepared, 1, vocabulary, actions, oracle=oracle).sents
with torch.no_grad():
    for sentence in sentences:
        given = sentence.token_ids, sentence.action_ids, sentence.is_subword_end
        tokens, steps, ends = (torch.tensor([values]) for values in given)
        model(tokens, steps, subword_end_mask=ends)
symbols = [vocabulary.id_to_word(number) for number in range(vocabulary.size())]
tokens = [[symbols[number] for number in sentence.token_ids] for sentence in sentences]
torch.save({"symbols": symbols, "tokens": tokens, **logits}, out)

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
sentences = Dataset.from_json(prepared, 1, vocabulary, actions).sents
with torch.no_grad():
    for sentence in sentences:
        model(torch.tensor([sentence.token_ids]), torch.tensor([sentence.action_ids]))
symbols = [[vocabulary.i2w[number] for number in sentence.token_ids] for sentence in sentences]
torch.save({"symbols": symbols, **logits}, out)

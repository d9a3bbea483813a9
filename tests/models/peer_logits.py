"""Run by the peer's Python: train with its scripts, and save its word numbers and logits.

Each argument is a folder that holds the trees and the scripts' arguments. One process serves
them all, since starting PyTorch takes longer than the training.
"""

import os
import sys
from pathlib import Path

import preprocess
import torch
import train
from beam_search import load_model
from data import Dataset


@torch.no_grad()
def read_logits():
    checkpoint = torch.load("rnng.pt", weights_only=False)
    vocabulary, actions = checkpoint["vocab"], checkpoint["action_dict"]
    model = load_model(checkpoint, actions, vocabulary).eval()

    logits = {"actions": [], "words": []}
    model.action_mlp.register_forward_hook(lambda _, __, output: logits["actions"].append(output))
    model.vocab_mlp.register_forward_hook(lambda _, __, output: logits["words"].append(output))
    oracle = checkpoint["args"]["strategy"]
    sentences = Dataset.from_json("p-val.json", 1, vocabulary, actions, oracle=oracle).sents
    for sentence in sentences:
        given = sentence.token_ids, sentence.action_ids, sentence.is_subword_end
        tokens, steps, ends = (torch.tensor([values]) for values in given)
        model(tokens, steps, subword_end_mask=ends)
    symbols = [vocabulary.id_to_word(number) for number in range(vocabulary.size())]
    tokens = [[symbols[number] for number in sentence.token_ids] for sentence in sentences]
    return {"symbols": symbols, "tokens": tokens, **logits}


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        os.chdir(folder)
        preparation, training = map(str.split, Path("arguments").read_text().splitlines())
        preprocess.main(preparation)
        train.main(train.parser.parse_args(training))
        torch.save(read_logits(), "logits.pt")

"""Run with harvardnlp/urnng on the path: time its model on the job that is piped in."""

import json
import sys
import time

import torch
from models import RNNG


def seconds(
    words: int,
    width: int,
    layers: int,
    dropout: float,
    samples: int,
    batches: list[list[list[int]]],
) -> float:
    model = RNNG(
        vocab=words + 1, w_dim=width, h_dim=width, q_dim=width, num_layers=layers, dropout=dropout
    )
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)

    def learn(sentences: list[list[int]]) -> None:
        padded = torch.tensor([[words, *sentence, words] for sentence in sentences])
        of_words, of_actions, log_q, _, entropy = model(padded, samples=samples, has_eos=True)
        rewards = of_words + of_actions
        advantages = (rewards - rewards.mean(1, keepdim=True)).detach()
        optimiser.zero_grad()
        (-(rewards + advantages * log_q).mean() - entropy.mean()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimiser.step()

    learn(batches[0])  # to warm up
    started = time.perf_counter()
    for batch in batches:
        learn(batch)
    return time.perf_counter() - started


if __name__ == "__main__":
    print(seconds(**json.load(sys.stdin)))

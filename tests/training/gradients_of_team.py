"""Run under torchrun: saves the gradients that the processes arrive at together."""

import sys

import torch

import rnng
from rnng.runtime.parallel import joined
from rnng.training.objective import Learner


def gradients(model_folder, treebank, team):
    """For a batch that does not divide evenly, and for one too small to share."""
    bundle = rnng.load(model_folder, device="cpu")._model.bundle.double().requires_grad_()
    learner, results = Learner(bundle, team), []
    for size in 7, 1:
        nats = learner.differentiate(rnng.read_trees(treebank)[:size])["nats"]
        results.append((nats, [parameter.grad.clone() for parameter in bundle.parameters()]))
    return results


if __name__ == "__main__":
    with joined() as team:
        torch.save(gradients(*sys.argv[1:3], team), f"{sys.argv[3]}/{team.rank}.pt")

import random

import pytest
import torch
from tiny import random_tree, tiny_bundle, tiny_network
from toy import QUICK

import rnng
from rnng.layers.dropout import RowDropout
from rnng.training.averaging import Average
from rnng.training.objective import Learner

TREES = [random_tree(random.Random(seed), depth=2) for seed in range(6)]
ARCHITECTURES = ["stack-only", "full", "gated-attention", "discriminative", "lstm"]


def test_a_row_is_dropped_whole_and_the_mean_is_kept():
    torch.manual_seed(0)
    rows = RowDropout(0.25)(torch.ones(4000, 3))
    assert (rows == rows[:, :1]).all()
    assert (rows == 0).float().mean() == pytest.approx(0.25, abs=0.03)
    assert rows.mean() == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("kind", ["word_dropout", "recurrent_dropout"])
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_dropout_acts_in_training_alone(arch, kind):
    plain, noisy = tiny_network(arch, dropout=0), tiny_network(arch, dropout=0, **{kind: 0.8})
    expected = plain.log_prob(TREES)
    assert torch.equal(noisy.log_prob(TREES), expected)
    assert not torch.allclose(noisy.train().log_prob(TREES), expected)


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_dropped_recurrent_weights_are_those_of_a_network_that_lacks_them(arch):
    noisy = tiny_network(arch, dropout=0, recurrent_dropout=0.5).train()
    found = noisy.log_prob(TREES).sum()
    found.backward()
    twin, gradients = tiny_network(arch, dropout=0), dict(noisy.named_parameters())
    for name, weight in twin.named_parameters():
        if name.endswith("recurrent"):
            kept = gradients[name].grad != 0
            assert 0.3 < kept.float().mean() < 0.7
            weight.data *= 2 * kept
    assert twin.log_prob(TREES).sum().item() == pytest.approx(found.item())


def test_the_average_forgets_its_start_and_is_lent_for_a_block():
    layer = torch.nn.Linear(1, 1, bias=False)
    average = Average(layer, 2, {})
    for step, value in enumerate([9, 9, 9, 9, 4, 4, 4, 4, 0, 8], 1):
        layer.weight.data.fill_(value)
        average.update(step)
    # By hand: 9 after four steps, then shares of 1/1.25, 1/1.5, 1/1.75 and thereafter 1/2.
    after_eight = 4 + 5 * (1 - 1 / 1.25) * (1 - 1 / 1.5) * (1 - 1 / 1.75) / 2
    with average.applied():
        assert layer.weight.item() == pytest.approx(after_eight / 4 + 4)
    assert layer.weight.item() == 8


def test_the_average_is_saved_and_does_not_steer_training(toy, tmp_path):
    def train(averaging):
        out = tmp_path / str(averaging)
        model = rnng.train(toy / "dev.mrg", out=out, **QUICK, averaging=averaging)
        losses = [line.split('"train_loss"')[1] for line in (out / "history.jsonl").open()]
        return model._model.bundle.network.word_head.vectors, losses

    (last, losses), (averaged, same_losses) = train(0), train(2)
    assert losses == same_losses and not torch.equal(last, averaged)


def test_attention_learns_more_slowly_than_the_rest_so_that_it_does_not_saturate():
    bundle = tiny_bundle("gated-attention", dropout=0).train()
    attention = bundle.network.encoder.composition
    weights = attention.query_state.weight, attention.gate_mixture.weight
    before = [weight.clone() for weight in weights]
    Learner(bundle).learn(TREES, rate=0.01)
    query, gate = ((new - old).abs().max() for new, old in zip(weights, before, strict=True))
    assert 0 < query < gate / 10

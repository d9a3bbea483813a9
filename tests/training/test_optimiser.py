from types import SimpleNamespace

import pytest
import torch
from tiny import tiny_bundle

from rnng.training.optimiser import Optimiser, orthogonalised


@pytest.mark.parametrize("shape", [(4, 16), (16, 4)])
def test_newton_schulz_is_near_the_orthogonal_factor_of_the_svd(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    u, _, v = torch.linalg.svd(matrix, full_matrices=False)
    assert torch.allclose(u.T @ orthogonalised(matrix) @ v.T, 0.9 * torch.eye(4), atol=0.25)


def steps(bundle, optimiser, seeds):
    for seed in seeds:
        torch.manual_seed(seed)
        for parameter in bundle.parameters():
            parameter.grad = torch.randn_like(parameter) * 0.01
        optimiser.step(0.01)


def test_muon_moves_the_hidden_matrices_as_pytorch_does_and_adam_the_rest():
    ours, adam, theirs = (tiny_bundle(optimiser=o).float() for o in ("muon", "adamw", "adamw"))
    for bundle in ours, adam, theirs:
        bundle.requires_grad_(True)
    recurrent = [
        bundle.network.encoder.stack.layers[0].recurrent for bundle in (ours, adam, theirs)
    ]
    if not hasattr(torch.optim, "Muon"):
        pytest.skip("this PyTorch has no Muon")
    muon = torch.optim.Muon(
        [recurrent[2]], 0.01, ours.settings.weight_decay, 0.9, adjust_lr_fn="match_rms_adamw"
    )
    steps(ours, Optimiser(ours), range(3))
    steps(adam, Optimiser(adam), range(3))
    steps(theirs, SimpleNamespace(step=lambda _: muon.step()), range(3))
    assert torch.allclose(recurrent[0], recurrent[2], atol=1e-3)
    assert not torch.allclose(recurrent[0], recurrent[1], atol=1e-3)
    assert torch.equal(ours.network.word_head.vectors, adam.network.word_head.vectors)


def test_muon_goes_on_exactly_from_its_moments():
    whole, broken = (tiny_bundle(optimiser="muon").float().requires_grad_(True) for _ in range(2))
    steps(whole, Optimiser(whole), range(4))
    steps(broken, first := Optimiser(broken), range(2))
    (second := Optimiser(broken)).restore(first.moments)
    steps(broken, second, range(2, 4))
    torch.testing.assert_close(broken.state_dict(), whole.state_dict(), atol=0, rtol=0)

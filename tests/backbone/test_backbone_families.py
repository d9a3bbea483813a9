"""Families of models with ways of their own, against `transformers` run in the usual way."""

import shutil

import pytest
import torch
from tiny_backbone import WINDOW, save_weights

from rnng.backbone.loading import open_backbone
from rnng.text.sentences import from_line

transformers = pytest.importorskip("transformers")

LINE = "the cat"
SHAPE = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}


def read(backbone, *lines, **options):
    texts = [[from_line(line, "here", "english", 500)] for line in lines]
    return list(backbone.read(texts, **options))


def log_prob(backbone, tokens, opening):
    """Of the last word's pieces and of all before them, with the boundary after it."""
    pieces = torch.tensor([backbone.splitter.vocabulary[token] for token in tokens])
    log_probs = backbone.network.model(pieces[None]).logits[0].log_softmax(-1)
    own = log_probs[opening - 1 : -1].gather(1, pieces[opening:, None]).sum()
    starts = backbone.network.starts_word.bool()
    return float(own + (log_probs[-1, starts].logsumexp(0) if starts.any() else 0))


@pytest.fixture
def beside_a_tokeniser(saved_backbone, tmp_path):
    """A folder with a tokeniser and no model, and how many pieces it has."""
    folder = tmp_path / "model"
    shutil.copytree(
        saved_backbone(),
        folder,
        ignore=lambda _, names: [name for name in names if not name.startswith("tokenizer")],
    )
    return folder, open_backbone(saved_backbone()).splitter.highest_piece + 1


def test_xglm_starts_from_its_end_symbol(tmp_path):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁the", "▁cat", "▁a", "s"]
    tokeniser = transformers.XGLMTokenizer([(piece, -1.0) for piece in pieces])
    tokeniser.save_pretrained(tmp_path)
    backbone = open_backbone(save_weights("xglm", tmp_path, len(tokeniser), ffn_dim=16))
    expected = log_prob(backbone, ["</s>", "▁the", "▁cat"], 1)
    assert read(backbone, LINE)[0].log_probs.sum() == pytest.approx(expected, abs=1e-4)


def test_a_gpt2_with_berts_tokeniser_starts_from_cls_and_ends_with_sep(tmp_path):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "cat", *"猫狗鱼睡吃"]
    (tmp_path / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    save_weights("gpt2", tmp_path, len(pieces), tokenizer_class="BertTokenizer")
    backbone = open_backbone(tmp_path)
    expected = log_prob(backbone, ["[CLS]", "the", "cat"], 1)
    assert read(backbone, LINE)[0].log_probs.sum() == pytest.approx(expected, abs=1e-4)
    assert pieces.index("[SEP]") in backbone.splitter.ends


def test_every_window_starts_with_all_that_the_tokeniser_puts_first(saved_backbone, tmp_path):
    """GLM has two such symbols. Models that were made on the backbone must still know it."""
    from tokenizers import Tokenizer, processors

    folder = shutil.copytree(saved_backbone("llama"), tmp_path / "model")
    tokeniser = Tokenizer.from_file(str(folder / "tokenizer.json"))
    specials = [("<s>", 0), ("</s>", 1)]
    tokeniser.post_processor = processors.TemplateProcessing("</s> <s> $A", None, specials)
    tokeniser.save(str(folder / "tokenizer.json"))
    backbone = open_backbone(folder)
    expected = log_prob(backbone, tokeniser.encode(LINE).tokens, 2)
    short, long = read(backbone, LINE, f"{LINE} " * WINDOW)
    assert short.log_probs.sum() == pytest.approx(expected, abs=1e-4)
    assert len(long.log_probs) == 2 * WINDOW
    assert long.log_probs[:2] == pytest.approx(short.log_probs, abs=1e-4)
    assert backbone.fingerprint == open_backbone(saved_backbone("llama")).fingerprint


def test_with_longrope_a_long_line_changes_no_other_and_no_earlier_word(beside_a_tokeniser):
    folder, pieces = beside_a_tokeniser
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [9.0] * 4}
    lengths = {"original_max_position_embeddings": 16, "max_position_embeddings": 128}
    save_weights("phi3", folder, pieces, rope_parameters=rope, pad_token_id=1, **lengths)
    backbone = open_backbone(folder)
    (alone,), (beside, long) = read(backbone, LINE), read(backbone, LINE, f"{LINE} " * 20)
    assert beside.log_probs == pytest.approx(alone.log_probs, abs=1e-4)
    assert long.log_probs[:2] == pytest.approx(alone.log_probs, abs=1e-4)
    assert backbone.window == 16


def test_a_vision_tower_of_the_same_depth_is_not_taken_for_the_text_model(beside_a_tokeniser):
    folder, pieces = beside_a_tokeniser
    shape = SHAPE | {"intermediate_size": 16}
    config = transformers.Gemma3Config(
        text_config=shape | {"vocab_size": pieces, "head_dim": 8, "num_key_value_heads": 2},
        vision_config=shape | {"image_size": 8, "patch_size": 4},
        mm_tokens_per_image=4,
    )
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    backbone = open_backbone(folder)
    (reading,) = read(backbone, LINE, layers=[0, 1, 2])
    inputs = torch.tensor([[*backbone.splitter.start, *backbone.splitter.encode(LINE)]])
    states = backbone.network.model(inputs, output_hidden_states=True).hidden_states
    torch.testing.assert_close(reading.states[-1], torch.stack(states)[:, 0, -1])

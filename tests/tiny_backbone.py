"""Untrained Hugging Face causal language models for the toy treebank, and the real GPT-2."""

import functools
import re

import pytest
import torch
from toy import toy_trees

from rnng.backbone.loading import open_backbone
from rnng.errors import RnngError
from rnng.settings.config import BackboneConfig

GPT2 = "openai-community/gpt2"
WINDOW = 32
# `llama` has a SentencePiece-style tokeniser. `bloom` has no BOS, and cannot read a prefix tree.
# `gemma2` caps its logits, and has a sliding window.
KINDS = "gpt2", "llama", "bloom", "gemma2"
_SHAPES = {
    "gpt2": {"max_position_embeddings": WINDOW},
    "llama": {"max_position_embeddings": WINDOW, "intermediate_size": 16},
    "bloom": {"max_position_embeddings": WINDOW},
    "gemma2": {
        "max_position_embeddings": WINDOW,
        "intermediate_size": 16,
        "head_dim": 8,
        "num_key_value_heads": 2,
        "sliding_window": 20,
        "final_logit_softcapping": 2.0,
    },
}


def save_backbone(kind, folder, seed=0):
    """A model of two layers of 16, as the Hub would give it."""
    transformers = pytest.importorskip("transformers")
    tokeniser = _sentencepiece() if kind == "llama" else _byte_level()
    specials = {"eos_token": "</s>"} if kind == "bloom" else {"bos_token": "<s>"}
    specials |= {"unk_token": "<unk>"} if kind == "llama" else {}
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokeniser, **specials).save_pretrained(
        folder
    )
    return save_weights(kind, folder, tokeniser.get_vocab_size(), seed, **_SHAPES[kind])


def save_weights(kind, folder, pieces, seed=0, **settings):
    transformers = pytest.importorskip("transformers")
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=pieces,
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        initializer_range=0.3,  # so that the context matters
        bos_token_id=0,
        eos_token_id=1,
        **settings,
    )
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder


def on_backbone(bundle, backbone):
    """Make an RNNG stand on the language model in this folder, with no guide."""
    pinned = BackboneConfig(name=str(backbone), fingerprint=open_backbone(backbone).fingerprint)
    bundle.config = bundle.config.model_copy(update={"backbone": pinned})
    return bundle


@functools.cache
def real_gpt2():
    try:
        return open_backbone(GPT2)
    except RnngError as error:
        pytest.skip(str(error))


def _text():
    words = " ".join(re.findall(r"([a-z.]+)\)", toy_trees(40, seed=1))).replace(" .", ".")
    return [words, *["He cannot.\" She didn't."] * 9]


def _byte_level():
    import tokenizers

    learner = tokenizers.ByteLevelBPETokenizer()
    learner.train_from_iterator(_text(), 330, special_tokens=["<s>", "</s>"], show_progress=False)
    return tokenizers.Tokenizer.from_str(learner.to_str())


def _sentencepiece():
    import tokenizers

    learner = tokenizers.SentencePieceBPETokenizer()
    specials = ["<s>", "</s>", "<unk>"]
    learner.train_from_iterator(_text(), 90, special_tokens=specials, show_progress=False)
    return tokenizers.Tokenizer.from_str(learner.to_str())

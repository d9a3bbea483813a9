"""An untrained Hugging Face encoder for the toy treebank."""

import re

import pytest
import torch
from toy import toy_trees


def save_encoder(kind, folder):
    """A `bert` or a `roberta`, as the Hub would give it. Its window holds 14 pieces."""
    transformers, tokenizers = map(pytest.importorskip, ["transformers", "tokenizers"])
    bert = kind == "bert"
    if bert:
        splitter, first, last = tokenizers.BertWordPieceTokenizer(), "[CLS]", "[SEP]"
        specials = ["[PAD]", "[UNK]", first, last]
    else:
        splitter, first, last = tokenizers.ByteLevelBPETokenizer(), "<s>", "</s>"
        specials = [first, "<pad>", last]
    text = [" ".join(re.findall(r"([a-z.]+)\)", toy_trees(12, seed=1)))]
    size = 50 if bert else 280
    splitter.train_from_iterator(text, size, special_tokens=specials, show_progress=False)
    splitter.post_processor = tokenizers.processors.BertProcessing(
        (last, specials.index(last)), (first, specials.index(first))
    )
    splitter.enable_truncation(8)  # as the files of sentence-transformers have it
    splitter.enable_padding(length=8)
    whole = tokenizers.Tokenizer.from_str(splitter.to_str())
    transformers.PreTrainedTokenizerFast(tokenizer_object=whole).save_pretrained(folder)
    shape = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=size, intermediate_size=8, max_position_embeddings=18, **shape
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder

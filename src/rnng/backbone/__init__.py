"""A frozen Hugging Face causal language model, as a reader of words. It needs an extra."""

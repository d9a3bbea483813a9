"""Text through a model: parses, per-word measures, suites and perplexity."""

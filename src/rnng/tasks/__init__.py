"""What a model is put through: surprisal, evaluation, comparison, suites and sampling."""

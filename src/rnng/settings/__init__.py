"""What describes a model and its training: one schema, and what goes with what."""

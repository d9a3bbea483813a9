"""The model folder, its card, and where models come from."""

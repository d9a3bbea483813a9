"""Phrase-structure trees: the value, and its notations."""

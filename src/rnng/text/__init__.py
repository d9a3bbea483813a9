"""Tokens, vocabularies and word classes."""

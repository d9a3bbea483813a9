"""Scores that need no network."""

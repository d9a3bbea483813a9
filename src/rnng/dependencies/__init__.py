"""Dependency trees from phrase-structure trees, by rule."""

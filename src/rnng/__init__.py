"""Recurrent Neural Network Grammars."""

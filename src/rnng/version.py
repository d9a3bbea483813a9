"""The program's version, where every layer can read it."""

__version__ = "0.5.0"

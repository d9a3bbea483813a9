"""Learning from raw text: a teacher labels it, and a generator and a parser learn from that."""

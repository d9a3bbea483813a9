"""Users' tables: reading them, aligning their rows with tokens, and writing them back."""

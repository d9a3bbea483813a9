"""Per-word measures: their definitions, their columns, and the rows that hold them."""

"""What a model has learnt: its phrases, their heads, and a page to watch it parse."""

"""The networks, and the bundle that holds one with all that belongs to it."""

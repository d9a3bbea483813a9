"""The steps from a table to its sentences, which `alignment.align` takes in turn."""

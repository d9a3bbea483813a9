"""Targeted syntactic evaluation: test suites and minimal pairs, read and scored without torch."""

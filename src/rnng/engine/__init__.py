"""Scheduling: which rows are computed together, and where they are kept."""

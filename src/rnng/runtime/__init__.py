"""Devices, batches, workers and processes."""

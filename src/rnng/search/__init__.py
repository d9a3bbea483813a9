"""Searches: functions over an incremental model."""

"""Files, locks, drafts, signals and progress."""

"""The search for an alternative model, and its one confirming test."""

"""The search for an alternative beside Fairlearn and OxonFair."""

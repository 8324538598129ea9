"""The ways in which a real table departs from independent rows that all have outcomes."""

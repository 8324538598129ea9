"""The projection through a stated point, against large models trained on all the other rows."""

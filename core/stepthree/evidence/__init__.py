"""What the other side gets to check: the bundle, the exported model, and their replay."""

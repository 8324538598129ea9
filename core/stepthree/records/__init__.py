"""Every shape that is stored or served, and the few names that all the other folders share."""

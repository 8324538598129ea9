"""The shapes that the rows show and the user has not named, and what is done until the user answers."""

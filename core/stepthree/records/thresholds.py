"""The method's thresholds that a report quotes."""

LEVEL = 0.025
"""The most that the chance of a false finding may be, for all the tests of one analysis together."""
LEAST_GROUP = 20
"""A group of fewer people than this is too small to tell anything."""
LEAST_SHARPNESS = 0.05
"""Probabilities that explain less than this share of who is in a further group say nothing of that group."""
LEAST_TEST_ROWS = 500
"""The people that the test rows must hold for a finding."""
FARTHEST_REACH = 8
"""The upper band takes credit for up to this many times the rows trained on, and none for more parameters."""
LINE_FOLDS = 4
MOST_LINE_ROWS = 20_000
"""The rows that a linear model of the frontier's shape is fitted on."""
LEAST_SHOWN = 5
"""A value that fewer people hold is pooled with others, so that no figure gives one person away."""
LEAST_BLOCKS = 4
"""Fewer clusters or periods than this say nothing of how results vary between them."""
LEAST_TEST_CLUSTERS = 5
"""The clusters that the test rows must hold for a finding."""
PILOT_PENALTIES = (-2.5, -1.0, -0.4, -0.15, -0.05, 0.0, 0.05, 0.15, 0.4, 1.0, 2.5)
"""A first member with these penalties shows how the signed gap answers to λ."""
MOST_UNSCREENED, SCREENED_INPUTS = 256, 96
"""With more inputs than the first, the search's trees split on as many as the second."""

"""A small simulated table, and settings that analyze it in a moment."""

import numpy as np

ROLES = {
    "group": "group",
    "protected": ["b"],
    "reference": ["a"],
    "score": "score",
    "cutoff": 0.5,
    "id": "id",
}
STEP_ONE = {"roles": ROLES}
"""With no outcome column, nothing is trained."""
QUICK = {
    "roles": ROLES | {"outcome": "repaid", "favorable": ["yes"], "features_known_at_decision": True},
    "contested": {"parameters": 5000, "training_rows": 20000},
    "time_budget": 1,
}
SMALLEST = QUICK | {"time_budget": 0.01}
"""The least sweep that the planner makes."""


def small_table(rows=1500, seed=0, first_id=1, columns=("id", "group", "x1", "x2", "x3", "score", "repaid")):
    """As CSV, in bytes."""
    random = np.random.default_rng(seed)
    protected = random.random(rows) < 0.4
    x = random.normal(size=(rows, 3))
    x[:, 0] -= 0.8 * protected
    logit = x @ [1.0, 0.8, -0.5]
    cells = {
        "id": [f"p{number}" for number in range(first_id, first_id + rows)],
        "group": np.where(protected, "b", "a"),
        **{f"x{index + 1}": x[:, index].round(3) for index in range(3)},
        "score": (1 / (1 + np.exp(-logit - random.normal(0, 0.5, rows)))).round(4),
        "repaid": np.where(random.random(rows) < 1 / (1 + np.exp(-logit)), "yes", "no"),
    }
    lines = [columns, *zip(*(cells[name] for name in columns), strict=True)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines).encode()

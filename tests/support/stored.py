"""Comparing what a release stored with what this one reads from it."""


def assert_holds(now, then, place):
    """Later releases may add keys, and change nothing else."""
    if isinstance(then, dict):
        for key in then:
            assert_holds(now[key], then[key], f"{place} {key}")
    elif isinstance(then, list):
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place} {index}")
    else:
        assert now == then, place


def leaves(stored, within=dict | list):
    if isinstance(stored, within):
        for part in stored.values() if isinstance(stored, dict) else stored:
            yield from leaves(part, within)
    else:
        yield stored


def sentences(stored):
    """An intersection is named column by column."""
    return [
        part for leaf in leaves(stored) if isinstance(leaf, str) and " " in leaf for part in leaf.split(" × ")
    ]

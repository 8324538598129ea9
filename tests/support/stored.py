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

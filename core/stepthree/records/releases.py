"""What earlier releases stored opens whole, but nothing is computed by their methods again."""

from dataclasses import dataclass

from stepthree.records.errors import InputError
from stepthree.records.findings import METHOD


@dataclass(frozen=True)
class _Release:
    version: str
    commit: str
    unchecked: str


_EARLIER = {
    1: _Release(
        "0.1.0",
        "3c94c47",
        "pools, time, clusters, people who appear twice, outcomes known for the selected only, stand-ins for "
        "the group, or columns recorded after the decision",
    )
}
"""The last release of each earlier method."""


def caution_about(method: int) -> str | None:
    """For findings, a bundle or an exported model of this method."""
    if (release := _EARLIER.get(method)) is None:
        return None
    return (
        f"This result is of Step Three {release.version}, which did not check for {release.unchecked}. Any "
        "of these can overturn it. Run the analysis again before relying on it."
    )


def release_of(method: int) -> str:
    """The release that replays what an earlier method stored."""
    release = _EARLIER[method]
    return f"Step Three {release.version} (commit {release.commit})"


def require_own_method(method: int) -> None:
    if method in _EARLIER:
        raise InputError(
            f"This bundle was made by method {method}, which this release no longer holds. Replay it with "
            f"{release_of(method)}, or run the analysis again."
        )
    if method != METHOD:
        raise InputError(
            "This bundle was made by a later method. Replay it with the release in its source.zip."
        )

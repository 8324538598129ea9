"""Why a service refuses. Each message is written for the user; bad input is the core's InputError."""

import errno

DISK_FULL = "The disk that holds the data folder is full. Free some space, then try again."
CAUSE_WITHHELD = "The cause may quote the table, so only an editor or an owner can see it."


class ServiceError(Exception):
    pass


class NotSignedInError(ServiceError):
    pass


class ForbiddenError(ServiceError):
    pass


class NotFoundError(ServiceError):
    """Also the answer for whatever belongs to a case that the user is not a member of."""


class ConflictError(ServiceError):
    """The request is sound, but not in the present state of things."""


class StillWorkingError(ConflictError):
    """The caller's patience ran out. The work goes on, and the same request will find it."""


class JobFailedError(ServiceError):
    """A job that the request waited for failed, through no fault of the input."""


class TooLargeError(ServiceError):
    pass


class ThrottledError(ServiceError):
    pass


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    cause = getattr(error, "orig", None)
    on_postgres = getattr(cause, "sqlstate", None) == "53100"
    return on_postgres or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"

"""On PYTHONPATH, this takes from every Python process what Windows lacks, and adds its rules about files.

`sys.platform` stays as it is, since the libraries here were built for Linux.
"""

import errno
import fcntl
import multiprocessing
import os
import shutil  # It chooses how to remove a tree when it is imported.
import signal
import socket
import stat
import sys
from contextlib import suppress
from pathlib import Path

for name in ("fork", "nice", "setpgid", "killpg", "sched_getaffinity", "O_DIRECTORY"):
    delattr(os, name)
del signal.SIGHUP
socket.SO_EXCLUSIVEADDRUSE = socket.SO_KEEPALIVE
shutil._use_fd_functions = False
sys.modules["multiprocessing.forkserver"] = None
multiprocessing.set_start_method("spawn")

WATCHED = os.environ["LIKE_WINDOWS_IN"]
_fsync = os.fsync


def fsync(descriptor):
    if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
        raise OSError(errno.EBADF, "Bad file descriptor")
    _fsync(descriptor)


def is_open(path):
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if link.readlink().is_relative_to(path):
                return True
    return False


def is_read_only(path):
    return path.is_file() and not path.stat().st_mode & stat.S_IWUSR


def refuse_as_windows_does(event, arguments):
    if event not in ("open", "os.rename", "os.remove") or not str(arguments[0]).startswith(WATCHED):
        return
    path = Path(arguments[0])
    if event == "open":
        flags = arguments[2]
        refused = path.is_dir() or (flags & os.O_ACCMODE != os.O_RDONLY and is_read_only(path))
        refused = (
            refused
            and flags & os.O_TMPFILE != os.O_TMPFILE
            and sys._getframe(1).f_globals["__name__"] != "tempfile"
        )
    elif event == "os.rename":
        target = Path(arguments[1])
        refused = is_open(path) or is_open(target) or is_read_only(target) or target.is_dir()
    else:  # A temporary file goes when it is closed, there as here.
        refused = (is_open(path) and not path.name.startswith("tmp")) or is_read_only(path)
    if refused:
        raise PermissionError(errno.EACCES, "Access is denied", str(path))


os.fsync = fsync
sys.addaudithook(refuse_as_windows_does)

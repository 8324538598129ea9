"""The default number of workers."""

import joblib
import psutil
import pytest

from stepthree import machine


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": 10**9}),
        ("0::/a.slice/b", {"a.slice/b/memory.max": "max", "a.slice/memory.max": 10**9}),
        ("5:cpu:/\n4:memory:/docker/unseen", {"memory/memory.limit_in_bytes": 10**9}),
    ],
)
def test_memory_is_the_least_quota_above_the_process(tmp_path, membership, files):
    assert machine.usable_memory(tmp_path) == psutil.virtual_memory().total
    files = {f"sys/fs/cgroup/{name}": value for name, value in files.items()}
    for name, content in (files | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert machine.usable_memory(tmp_path) == 10**9


@pytest.mark.parametrize(("cores", "gigabytes", "workers"), [(48, 4, 6), (4, 64, 4), (8, 0.5, 1)])
def test_the_scarcer_of_cores_and_memory_decides(monkeypatch, cores, gigabytes, workers):
    monkeypatch.setattr(joblib, "cpu_count", lambda: cores)
    monkeypatch.setattr(machine, "usable_memory", lambda: int(gigabytes * 10**9))
    assert machine.room_for_workers() == workers

"""The order of the line, on made-up jobs. An analysis is named by its user and a digit."""

from datetime import UTC, datetime

from stepthree_backend.jobs.turns import Line, OpenJob

LONG = 1000


def jobs(analysis, count, work=LONG, on=(), network=False):
    user = analysis and analysis[0]
    running = [OpenJob(f"{analysis}@{w}", analysis, user, work, network, True, w, None, None) for w in on]
    waiting = [
        OpenJob(f"{analysis}.{n}", analysis, user, work, network, False, None, None, None)
        for n in range(count)
    ]
    return running + waiting


def cores(names):
    return dict.fromkeys(names, "cores")


def test_users_share_the_workers_and_one_users_long_analyses_run_in_order():
    line = Line(jobs("a1", 5, on="xy") + jobs("a2", 5) + jobs("b1", 5) + jobs(None, 1), cores("stuvxy"), {})
    assert [job for job, _ in line.due()] == ["None.0", "b1.0", "b1.1", "a1.0"]
    assert [line.place(analysis) for analysis in ("a1", "b1", "a2")] == [None, 1, 2]


def test_one_worker_goes_to_the_user_whose_turn_is_longest_ago():
    early, late = (datetime(2030, 1, day, tzinfo=UTC) for day in (1, 2))
    for turns, chosen in (
        ({"a": late}, "b1.0"),
        ({"a": late, "b": early}, "b1.0"),
        ({"a": early, "b": late}, "a1.0"),
    ):
        assert [*Line(jobs("a1", 3) + jobs("b1", 3), cores("x"), turns).due()] == [(chosen, "cores")]


def test_spare_workers_take_only_short_work_and_leave_the_long_a_worker():
    workers = cores("x") | {"s": "spare", "t": "spare"}
    assert [*Line(jobs("a1", 3) + jobs("b1", 3, work=5), workers, {}).due()] == [
        ("b1.0", "spare"),
        ("a1.0", "cores"),
    ]
    assert [*Line(jobs("b1", 3, work=5), workers, {}).due()] == [("b1.0", "cores")]


def test_networks_wait_for_a_gpu_and_the_rest_for_a_core_wherever_one_is_alive():
    work = jobs("a1", 2) + jobs("b1", 2, network=True)
    assert [*Line(work, cores("xyz") | {"g": "gpu"}, {}).due()] == [
        ("a1.0", "cores"),
        ("b1.0", "gpu"),
        ("a1.1", "cores"),
    ]
    assert [*Line(work, {"g": "gpu"}, {}).due()] == [("a1.0", "gpu")]

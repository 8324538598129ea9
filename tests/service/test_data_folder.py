"""Where the data folder is, and who can read it."""

import subprocess

from stepthree_backend.config import DATABASE_FILE, Config


def open_to_others(folder):
    return [path for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077]


def test_the_default_is_the_users_own_and_an_earlier_folder_is_never_passed_over(
    stepthree, tmp_path, monkeypatch
):
    monkeypatch.delenv("STEPTHREE_DATA", raising=False)
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "my home"))
    monkeypatch.chdir(tmp_path)
    default = Config().data
    assert default.is_relative_to(tmp_path / "my home")
    assert stepthree("migrate", "--data", "stepthree-data").returncode == 0

    for command in ("serve", "migrate"):
        refusal = stepthree(command)
        assert (refusal.returncode, str(tmp_path / "stepthree-data") in refusal.stderr) == (2, True)
    assert not default.exists()
    [move] = [line for line in refusal.stderr.splitlines() if " mv " in line]
    subprocess.run(move, shell=True, check=True)
    assert (default / DATABASE_FILE).is_file()
    assert stepthree("migrate").returncode == 0


def test_a_folder_that_was_there_before_is_closed_and_doctor_checks_it(stepthree, tmp_path):
    data = tmp_path / "data"
    (data / "files/a case").mkdir(parents=True)
    for name in (DATABASE_FILE, "files/a case/a file"):
        (data / name).touch()
    for path in (data, *data.rglob("*")):
        path.chmod(0o755)
    assert (
        stepthree("migrate", "--data", data).returncode
        == stepthree("doctor", "--no-trial", "--data", data).returncode
        == 0
    )
    assert open_to_others(data) == []

    for path in (data, data / DATABASE_FILE):
        path.chmod(0o750)
        result = stepthree("doctor", "--no-trial", "--data", data)
        assert (result.returncode, f"Other users have access to {path}." in result.stdout) == (1, True)
        path.chmod(0o700)

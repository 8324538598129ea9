"""docker-compose.yml, without a Docker engine: what it declares, and its own commands run as processes."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.server import STEPTHREE, Command, Server, environment, run
from tests.support.services import Redis, find_program
from tests.support.tables import STEP_ONE, small_table

ROOT = Path(__file__).resolve().parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
PASSWORDS = {"POSTGRES_PASSWORD": "first", "REDIS_PASSWORD": "second"}


def compose_config(*options, **variables):
    """Compose's own reading of the file, with these variables and none from a developer's .env."""
    command = [find_program("docker-compose"), "--env-file", os.devnull, *options, "config"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


@pytest.mark.parametrize("missing", PASSWORDS)
def test_compose_refuses_to_go_on_without_a_password(missing):
    result = compose_config(**PASSWORDS | {missing: ""})
    assert (result.returncode, f"{missing} is missing a value" in result.stderr) == (1, True)


def test_compose_accepts_the_file_and_nothing_is_open_by_default():
    plain, with_gpus = (compose_config(*options, **PASSWORDS) for options in ([], ["--profile", "gpu"]))
    assert [(result.returncode, result.stderr) for result in (plain, with_gpus)] == [(0, "")] * 2
    services = yaml.safe_load(with_gpus.stdout)["services"]
    assert services.keys() - yaml.safe_load(plain.stdout)["services"].keys() == {"worker-gpu"}
    published = [(name, port["host_ip"]) for name in services for port in services[name].get("ports", ())]
    assert published == [("web", "127.0.0.1")]
    assert [name for name in services if "healthcheck" not in services[name]] == ["migrate"]
    [built] = re.findall(r"^USER (\w+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    users = {built if "build" in service else service["user"] for service in services.values()}
    assert users == {"stepthree", "postgres", "redis"}


def test_backups_outlive_down_every_log_rotates_and_the_hosts_proxy_is_trusted():
    project = yaml.safe_load(compose_config("--profile", "gpu", **PASSWORDS).stdout)
    assert project["volumes"]["backups"] == {"name": "stepthree_backups", "external": True}
    assert all(
        {"max-size", "max-file"} <= each["logging"]["options"].keys() for each in project["services"].values()
    )
    [outside] = project["networks"]["outside"]["ipam"]["config"]
    assert project["services"]["web"]["environment"]["FORWARDED_ALLOW_IPS"] == outside["subnet"]


def test_every_published_port_is_on_a_network_that_publishes():
    files = ("--file", "docker-compose.yml", "--file", "deploy/compose.workers.yml")
    result = compose_config(*files, **PASSWORDS, PRIVATE_ADDRESS="192.0.2.1", SHARED_DATA="/mnt/cases")
    project = yaml.safe_load(result.stdout)
    routed = {name for name, network in project["networks"].items() if not network.get("internal")}
    reachable = {name for name, each in project["services"].items() if routed & each["networks"].keys()}
    assert reachable == {name for name, each in project["services"].items() if "ports" in each}
    assert reachable == {"web", "postgres", "redis"}


def test_its_commands_make_a_working_deployment(postgres, tmp_path):
    """Only the addresses differ: everything listens on loopback, on free ports."""
    redis_options = SERVICES["redis"]["command"][1:-2]
    with Redis("--dir", str(tmp_path), *redis_options) as redis:
        assert redis.client.config_get("appendonly", "maxmemory-policy") == {
            "appendonly": "yes",
            "maxmemory-policy": "noeviction",
        }
        data = tmp_path / "data"
        settings = {"database_url": postgres.new_database(), "redis_url": redis.url}
        settings["allowed_hosts"] = "cases.example.com"
        assert {f"STEPTHREE_{name.upper()}" for name in settings} <= set(SERVICES["web"]["environment"])

        def healthy(service):
            _, program, *arguments = SERVICES[service]["healthcheck"]["test"]
            arguments = [argument.replace("http://127.0.0.1:8000", web.url) for argument in arguments]
            command = [{"python": sys.executable, "stepthree": STEPTHREE}[program], *arguments]
            variables = environment(settings | {"data": data}) | {"no_proxy": "127.0.0.1"}
            return subprocess.run(command, env=variables, capture_output=True).returncode == 0

        assert run(*SERVICES["migrate"]["command"], data=data, **settings).returncode == 0
        web, worker = Server(data, **settings), Command("worker", data, **settings)
        serve = shlex.join(SERVICES["web"]["command"]).replace("0.0.0.0", "127.0.0.1").replace("8000", "0")
        for process, command in ((web, shlex.split(serve)), (worker, SERVICES["worker"]["command"])):
            process.arguments = [STEPTHREE, *command]
            process.settings |= {"data": data, "workers": 1}

        with web:
            assert (healthy("web"), healthy("worker")) == (True, False)
            api = web.admin()
            hosts = ("cases.example.com", "other.example.com")
            assert [api.get("/me", headers={"Host": host}).status_code for host in hosts] == [200, 400]
            with worker:
                case = api.new_case()
                assert api.findings(api.start(case, api.add_table(case, small_table(200)), STEP_ONE))
                assert healthy("worker")
        assert not healthy("web")

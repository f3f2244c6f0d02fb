import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from fixtures import logs
from fixtures.desk import Desk
from fixtures.github import GitHub
from rcpscan.sources.study import built_in_studies

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    max_examples=60 * int(os.environ.get("RCPSCAN_TEST_EXAMPLES", "1")),
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def require(path):
    if not path.exists():
        (pytest.fail if os.environ.get("RCPSCAN_TEST_REQUIRE_DATA") else pytest.skip)(
            f"{path.name} is absent"
        )
    return path


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """A cache of its own, and a closed port on loopback for every host."""
    monkeypatch.setenv("RCPSCAN_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    for name in ("RCPSCAN_GITHUB_API", "RCPSCAN_GITHUB_RAW", "HF_ENDPOINT"):
        monkeypatch.setenv(name, "http://127.0.0.1:9")
    monkeypatch.setenv("no_proxy", "*")
    for name in ("GITHUB_TOKEN", "SOURCE_DATE_EPOCH"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def github(monkeypatch):
    monkeypatch.setattr("rcpscan.sources.github.http.BACKOFF_SECONDS", 0.01)
    with GitHub() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def cli(tmp_path):
    def run(*arguments, status=0, env=None, **options):
        command = [sys.executable, "-m", "rcpscan", *map(str, arguments)]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | (env or {}), encoding="utf-8", timeout=120, **streams
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def folder(tmp_path):
    return lambda files, name="logs": logs.write(tmp_path / name, files)


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path / "desk")


@pytest.fixture(scope="session")
def data():
    return require(DATA)


@pytest.fixture(scope="session")
def dlrmv4(data):
    return data / "training" / "recommendation" / "rcp_logs"


@pytest.fixture(scope="session")
def unpacked(data, tmp_path_factory):
    root = tmp_path_factory.mktemp("unpacked")
    for archive in data.glob("*.tar.xz"):
        with tarfile.open(archive) as opened:
            opened.extractall(root, filter="data")
    return root


@pytest.fixture
def upstream(github, dlrmv4):
    """The stand-in server with the real DLRMv4 logs at the pinned commit."""
    lock = built_in_studies()["dlrmv4"].lock
    github.publish(
        {f"{lock.path}/{file.path}": (dlrmv4 / file.path).read_bytes() for file in lock.files},
        commit=lock.commit,
    )
    return github


@pytest.fixture(scope="session")
def bpr():
    if sys.version_info >= (3, 15):
        pytest.skip("BPR needs the implicit library, which has no build for Python 3.15 yet")


@pytest.fixture(scope="session")
def movielens():
    return require(Path(os.environ.get("RCPSCAN_TEST_MOVIELENS", "ml-100k.inter")).resolve())

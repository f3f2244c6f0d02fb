import json
import os
import shutil
import signal
import ssl
import subprocess
import sys
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import rcpscan
from fixtures import logs
from fixtures.github import GitHub, blob_sha
from rcpscan.files import sha256_of
from rcpscan.sources import cache
from rcpscan.sources.github import downloads, http, pace

FILES = logs.scaling_set(4)
ONE = "gbs_1024/seed0.log"
URL = "https://github.com/synthetic/logs/tree/master/set"


def stored():
    return sorted(cache.cache_dir().glob("sha256/*"))


@pytest.fixture
def served(github):
    github.publish(
        {f"set/{name}": text for name, text in FILES.items()} | {"set/train.py": "code", "other/x.log": "x"}
    )
    return github


@pytest.fixture
def lock(served, tmp_path, monkeypatch):
    """A lock of the served files, and then an empty cache."""
    path = rcpscan.fetch(URL, lock=tmp_path / "set.lock.json").lock_file
    monkeypatch.setenv("RCPSCAN_CACHE_DIR", str(tmp_path / "empty cache"))
    served.requests.clear()
    return path


def test_a_lock_needs_no_api_and_then_no_request(served, lock):
    assert rcpscan.summary(lock).runs.height == 8
    assert len(served.downloads()) == len(served.requests) == 8
    rcpscan.summary(lock)
    assert len(served.requests) == 8


@pytest.mark.parametrize(
    "fault", ["truncate", "unframed", "stall", "corrupt", (500, {}), (429, {}), (429, {"Retry-After": 0})]
)
def test_passing_faults_are_retried(served, lock, monkeypatch, fault):
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", (1, 0.4))
    monkeypatch.setattr(http, "UNSPECIFIED_WAIT_SECONDS", 0.01)
    served.faults[ONE] = [fault] * 2
    rcpscan.fetch(lock)
    assert [sha256_of(path) == path.name for path in stored()] == [True] * 8
    assert not served.faults[ONE]


@pytest.mark.parametrize(
    ("fault", "tries"), [((404, {}), 1), ((500, {}), 4), ("truncate", 4), ((429, {"Retry-After": 9000}), 1)]
)
def test_lasting_faults_are_bounded(served, lock, fault, tries):
    served.faults[ONE] = [fault] * 9
    with pytest.raises(rcpscan.FetchError, match=ONE):
        rcpscan.fetch(lock)
    assert len(served.faults[ONE]) == 9 - tries


def test_a_mismatch_names_the_file_and_both_hashes(served, lock, cli):
    served.faults[ONE] = ["corrupt"] * 9
    expected = json.loads(lock.read_text())["files"][0]["sha256"]
    message = cli("fetch", lock, status=3).stderr
    assert f"{ONE}: hash mismatch: expected {expected}, found " in message
    assert not cache.location(expected).exists()


def test_a_damaged_cache_entry_is_mended_or_named(served, lock):
    expected = rcpscan.summary(lock).to_json()
    stored()[0].write_text("damaged")
    with pytest.raises(rcpscan.FetchError, match=f"expected {stored()[0].name}, found"):
        rcpscan.summary(lock, offline=True)
    assert rcpscan.summary(lock).to_json() == expected
    assert len(served.downloads()) == 9


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_fetch_resumes(served, lock, stop, status):
    served.faults[ONE] = ["stall"]
    with subprocess.Popen(
        [sys.executable, "-m", "rcpscan", "fetch", lock], stderr=subprocess.PIPE
    ) as process:
        for _ in range(600):
            if len(stored()) == 7:
                break
            time.sleep(0.05)
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == status
    served.requests.clear()
    rcpscan.fetch(lock)
    assert len(served.requests) == 1


def test_fetches_at_once_share_the_cache(served, lock, cli):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: cli("fetch", lock), range(3)))
    assert [sha256_of(path) == path.name for path in stored()] == [True] * 8


def test_without_a_network_the_ways_on_are_named(cli):
    message = cli("report", status=3).stderr
    assert all(way in message for way in ("fetch dlrmv4 --from", "RCPSCAN_GITHUB_RAW", "report demo"))


def test_importing_a_copy(served, lock, folder, tmp_path):
    with pytest.raises(rcpscan.FetchError, match=f"{ONE}: hash mismatch"):
        rcpscan.fetch(lock, from_copy=folder(FILES | {ONE: "changed"}))
    with tarfile.open(tmp_path / "copy.tar.gz", "w:gz") as archive:
        archive.add(folder(FILES), "anywhere")
    rcpscan.fetch(lock, from_copy=tmp_path / "copy.tar.gz")
    assert rcpscan.summary(lock, offline=True).runs.height == 8
    assert not served.requests


def test_a_local_folder_can_be_locked(folder, tmp_path):
    lock = rcpscan.fetch(folder(FILES | {"notes.md": "x"}), lock=tmp_path / "a.json").lock_file
    assert rcpscan.summary(lock, offline=True).runs.equals(rcpscan.summary(folder(FILES)).runs)


def test_a_moved_branch_costs_only_the_changed_files(served):
    first = rcpscan.summary(URL).results.source.commit
    assert len(served.downloads()) == 8
    served.publish({f"set/{name}": text for name, text in (FILES | {ONE: logs.log(seed=77)}).items()})
    assert rcpscan.summary(URL).results.source.commit != first
    assert len(served.downloads()) == 9
    served.requests.clear()
    assert rcpscan.summary(URL.replace("master", first)).runs.height == 8
    assert not served.requests


@pytest.mark.parametrize("part", ["/A", "/A/results/one", "/A/results/one/llama2_70b_lora"])
def test_a_round_despite_truncated_listings_and_a_slashed_branch(github, part):
    github.publish(
        logs.result("A", "one", range(10, 20)) | {"A/benchmarks/notes.txt": "code", "README.md": "x"},
        "fix/logs",
    )
    github.most_entries = 5
    groups = rcpscan.summary(f"github.com/synthetic/training_results_v5.1/tree/fix/logs{part}").groups
    assert groups.select("org", "gpus", "runs", "round").rows() == [("A", 8, 10, "5.1")]
    assert len(github.downloads()) == 11


@pytest.fixture
def current_round(github):
    files = logs.result("A", "one", range(10, 20)) | {"A/benchmarks/results/x/y/result_0.txt": "code"}
    return github.publish(files)


def test_a_round_by_its_name_is_one_archive_request(github, current_round):
    summary = rcpscan.summary("v6.1")
    assert summary.groups.select("round", "gpus", "score_minutes").rows() == [("6.1", 8, 14.5)]
    assert [path.split("/")[-2] for path, _ in github.requests] == ["commits", "tarball", "codeload"]
    assert "/mlcommons/training_results_v6.1/" in github.requests[0][0]
    assert len(stored()) == 11
    assert rcpscan.summary("v6.1", offline=True).to_json() == summary.to_json()
    assert rcpscan.summary(rcpscan.fetch("v6.1").lock_file, offline=True).runs.equals(summary.runs)


@pytest.mark.parametrize("fault", ["truncate", "unframed", "corrupt"])
def test_an_archive_that_arrives_in_part_is_never_a_round(github, current_round, fault):
    github.faults[f"codeload/{current_round}"] = [fault] * 5
    with pytest.raises(rcpscan.FetchError, match="Run it again"):
        rcpscan.summary("v6.1")
    assert rcpscan.summary("v6.1").runs.height == 10


def test_a_rounds_lock_is_filled_from_its_archive_or_else_file_by_file(
    github, current_round, tmp_path, monkeypatch
):
    lock = rcpscan.fetch("v6.1", lock=tmp_path / "round.json").lock_file
    monkeypatch.setattr("rcpscan.sources.locked._ARCHIVE_FROM_FILES", 5)
    for name, faults, singly in (("a", [], 0), ("b", [(404, {})], 11)):
        monkeypatch.setenv("RCPSCAN_CACHE_DIR", str(tmp_path / name))
        github.faults[f"tarball/{current_round}"] = faults
        rcpscan.fetch(lock)
        assert len(github.downloads()) == singly


def test_blobs_are_checked_and_lfs_pointers_noticed(served):
    served.faults[ONE] = ["corrupt"] * 4
    with pytest.raises(rcpscan.FetchError, match=blob_sha(FILES[ONE].encode())):
        rcpscan.summary(URL)
    served.publish({"set/a.log": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"})
    with pytest.raises(rcpscan.InputError, match="git lfs pull"):
        rcpscan.summary(URL)


def test_the_token_goes_to_the_api_alone(served, monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_TOKEN", "synthetic-token")
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password else")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    served.faults["old/commits/master"] = [(301, {"Location": "/api/repos/synthetic/logs/commits/master"})]
    served.faults[ONE] = [(404, {})]
    assert "synthetic-token" not in rcpscan.summary(URL.replace("/logs/", "/old/")).to_json()
    for path, headers in served.requests:
        assert (headers.get("Authorization") == "Bearer synthetic-token") == path.startswith("/api/")
    assert sum("/git/blobs/" in path for path, _ in served.requests) == 1


def test_rate_limits_are_waited_for_or_reported(served):
    reset = int(time.time()) + 1
    served.faults["commits/master"] = [(403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": reset})]
    rcpscan.fetch(URL)
    assert time.time() >= reset
    served.faults["commits/master"] = [(403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": reset + 3000})]
    with pytest.raises(rcpscan.FetchError, match=r"rate limit reached until .* GITHUB_TOKEN"):
        rcpscan.fetch(URL)


@pytest.mark.parametrize("way", ["lock", "study", "verify"])
def test_the_token_opens_a_private_repository_to_every_way_in(served, lock, monkeypatch, tmp_path, way):
    (tmp_path / "s.toml").write_text(f'source = "{URL}"\nlock = "{lock.name}"')
    out = way == "verify" and rcpscan.report(lock, tmp_path / "out", formats="md").folder
    monkeypatch.setenv("RCPSCAN_CACHE_DIR", str(tmp_path / "third cache"))
    served.publish({"set/later.log": "the branch has moved on"})
    served.is_private = True

    def read():
        return (
            rcpscan.verify(out).ok if out else rcpscan.summary(lock if way == "lock" else tmp_path / "s.toml")
        )

    with pytest.raises(rcpscan.FetchError, match="GITHUB_TOKEN"):
        read()
    monkeypatch.setenv("GITHUB_TOKEN", "synthetic-token")
    assert read()
    assert len(stored()) == 8
    assert all(("Authorization" in sent) == path.startswith("/api/") for path, sent in served.requests)


@pytest.fixture
def waits(served, monkeypatch):
    """A clock that moves only by waiting. Each wait is noted with the number of requests before it."""
    noted, ticks = [], iter(range(10**9))

    def wait(seconds):
        noted.append((round(seconds), len(served.requests)))
        return False

    def monotonic():
        return sum(seconds for seconds, _ in noted) + next(ticks) / 1e6

    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=monotonic))
    monkeypatch.setattr(http, "Pace", lambda _: pace.Pace(SimpleNamespace(wait=wait)))
    return noted


def test_a_limit_without_an_end_is_waited_for_ever_longer_and_then_reported(served, lock, waits):
    served.faults[".log"] = [(429, {})] * 99
    with pytest.raises(rcpscan.FetchError, match=r"rate limit reached.*GITHUB_TOKEN"):
        rcpscan.fetch(lock)
    assert [seconds for seconds, _ in waits][:2] == [60, 120]
    assert len(served.requests) <= downloads.AT_ONCE + 2


def test_one_refusal_holds_every_worker(served, waits):
    shared = pace.Pace(SimpleNamespace(wait=lambda seconds: waits.append((round(seconds), 0))))
    with shared.turn() as first, shared.turn() as second:
        assert (shared.refused(first), shared.refused(second)) == (1, 1)
        shared.hold(60)
        shared.hold(1)
    with ThreadPoolExecutor() as pool:
        assert pool.submit(lambda: shared.turn().__enter__()).result() >= first + 60


def test_with_a_token_the_api_takes_over_after_the_wait(served, lock, waits, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "synthetic-token")
    served.faults[f"{served.refs['master']}/set/{ONE}"] = [(429, {})] * 9
    rcpscan.fetch(lock)
    assert (len(stored()), waits[0][0]) == (8, 60)
    assert sum(path.endswith(ONE) for path in served.downloads()) == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_certificate_failure_is_named_with_its_cure(served, lock, monkeypatch, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context, secure = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), GitHub()
    context.load_cert_chain(certificate, key)
    secure.socket, secure.commits = context.wrap_socket(secure.socket, server_side=True), served.commits
    for name, value in secure.environment.items():
        monkeypatch.setenv(name, value.replace("http:", "https:"))
    with secure:
        for source, bundle in ((lock, ""), (URL, ""), (lock, tmp_path / "absent.pem"), (lock, lock)):
            monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(bundle))
            with pytest.raises(rcpscan.FetchError, match=r"certificate of 127.*REQUESTS_CA_BUNDLE"):
                rcpscan.fetch(source)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
        rcpscan.fetch(lock)


def test_an_endless_download_is_cut_off(served, lock, monkeypatch):
    monkeypatch.setattr("rcpscan.sources.github.downloads._OVERRUN_BYTES", 10)
    served.commits[served.refs["master"]][f"set/{ONE}"] += os.urandom(1000)
    with pytest.raises(rcpscan.FetchError, match="far larger"):
        rcpscan.fetch(lock)


def test_the_built_in_study_equals_the_folder(upstream, dlrmv4):
    assert rcpscan.summary("dlrmv4").to_json() == rcpscan.summary(dlrmv4).to_json()
    assert len(upstream.requests) == 60


@pytest.mark.parametrize(
    ("study", "path"), [("qwen35_397b_grpo", "llm_post_training"), ("deepseekv3_671b", "llm_moe_pretraining")]
)
def test_the_other_built_in_locks(unpacked, study, path):
    assert rcpscan.fetch(study, from_copy=unpacked / path).commit.startswith("aed6a434")
    assert rcpscan.summary(study, offline=True).groups["gpus"].to_list() == [256] * 3

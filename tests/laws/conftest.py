"""The laws of docs/architecture.md, each tried through the Python API on generated inputs."""

import itertools
import shutil

import pytest

import rcpscan
from fixtures import logs
from fixtures.generated import RUNNING, price_list


class Desk:
    """Where one example lays out its files."""

    def __init__(self, root):
        self.root, self.numbers = root, itertools.count()

    def clear(self):
        shutil.rmtree(self.root, ignore_errors=True)

    def folder(self, files, name="synthetic_v5.1"):
        """Under a parent of its own, so that several can have one name."""
        return logs.write(self.root / str(next(self.numbers)) / name, files)

    def prices(self, rows, files=None):
        return self.folder({"prices.csv": price_list(rows)} | (files or {}), "bids") / "prices.csv"

    def asked(self, rows, deadline=None, **options):
        return RUNNING | {"prices": self.prices(rows), "deadline": deadline and f"{deadline}m"} | options

    def plan(self, source, rows, deadline=None, **options):
        return rcpscan.plan(source, offline=True, **self.asked(rows, deadline, **options)).results

    def summary(self, source, rows, deadline=None, **options):
        return rcpscan.summary(source, offline=True, **self.asked(rows, deadline, **options)).results


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path / "desk")

from concurrent.futures import ThreadPoolExecutor

import matplotlib

import rcpscan
from rcpscan.writers.plots.style import house_style


def test_the_hosts_settings_change_no_chart_and_are_put_back():
    with matplotlib.rc_context({"font.size": 30, "lines.linewidth": 9}):
        before = dict(matplotlib.rcParams)
        with house_style():
            assert (matplotlib.rcParams["font.size"], matplotlib.rcParams["lines.linewidth"]) == (8.5, 1.5)
        assert dict(matplotlib.rcParams) == before


def test_two_threads_write_the_bytes_that_one_does(tmp_path):
    def manifest(name):
        return (rcpscan.report("demo", tmp_path / name).folder / "manifest.json").read_text()

    with matplotlib.rc_context({"font.size": 30, "savefig.dpi": 20}), ThreadPoolExecutor(2) as pool:
        together = list(pool.map(manifest, "ab"))
    assert together == [manifest("alone")] * 2

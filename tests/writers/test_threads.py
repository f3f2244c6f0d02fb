from concurrent.futures import ThreadPoolExecutor

import matplotlib

import rcpscan
from rcpscan.writers.plots.style import house_style


def test_the_hosts_settings_are_untouched_even_while_a_chart_is_drawn():
    with matplotlib.rc_context({"font.size": 30}), ThreadPoolExecutor(1) as host:
        before = dict(dict.items(matplotlib.rcParams))
        with house_style(), matplotlib.rc_context({"lines.linewidth": 9}):
            assert matplotlib.rcParams["font.size"] == 8.5
            assert host.submit(matplotlib.rcParams.get, "font.size").result() == 30
            host.submit(matplotlib.rcParams.update, {"axes.titlesize": 3.0}).result()
        assert dict(dict.items(matplotlib.rcParams)) == before | {"axes.titlesize": 3.0}
        assert not vars(matplotlib.rcParams)


def test_two_threads_write_the_bytes_that_one_does(tmp_path):
    def manifest(name):
        return (rcpscan.report("demo", tmp_path / name).folder / "manifest.json").read_text()

    with matplotlib.rc_context({"font.size": 30, "savefig.dpi": 20}), ThreadPoolExecutor(2) as pool:
        together = list(pool.map(manifest, "ab"))
    assert together == [manifest("alone")] * 2

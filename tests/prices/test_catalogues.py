"""Synthetic lists in the columns of public catalogues, and getting them from GitHub."""

import json

import pytest

import rcpscan
from fixtures import logs
from fixtures.price_lists import SKYPILOT, read_lists
from rcpscan.sources.cache import location

LORA = "llama2_70b_lora"
CLOUDS = {
    "catalogs/v8/north/vms.csv": f"{SKYPILOT}cpu,,0,4,16,0.1,n-1,,\nbig,B200,8.0,160,1792,46,n-1,,21\n",
    "catalogs/v8/south/vms.csv": f"{SKYPILOT}big,B200,8,160,1792,42,s-1,,0.0\none,B200,1,20,224,4,s-1,,\n",
    "catalogs/v8/south/images.csv": "Tag,Region\n",
}


def offers(tmp_path, name, text, **options):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    path.write_text(text)
    found = read_lists(path, utilisation="50%", **options)
    assert found.currency in ("USD", "$")
    return [(each.title, round(each.gpu_price, 6)) for each in found.offers], found.price_lists[0].set_aside


def test_an_accelerator_that_is_priced_apart_gets_its_host_or_is_set_aside(tmp_path):
    rows = """a3-highgpu-8g,,,208,1872,9,east,,5
a4-highgpu-8g,,,224,3968,0.0,east,,0.0
,H100,8,,,79,east,,35
,H100,8,,,70,west,,30
,B200,8,,,90,east,,40
,V100,8,,,20,east,,8
,tpu-v5p-8,1,,,16,east,,
"""
    title = "8 × H100 SXM from gcp, a3-highgpu-8g, east"
    assert offers(tmp_path, "gcp/vms.csv", SKYPILOT + rows) == (
        [(title, 11), ("4 × TPU v5p from gcp, east", 4)],
        {"host-apart": 3, "no-accelerator": 2},
    )
    assert offers(tmp_path, "gcp/vms.csv", SKYPILOT + rows, term="spot")[0] == [(f"{title}, spot", 5)]


def test_a_catalogues_rows_are_held_to_their_other_cells(tmp_path):
    rows = """Standard_ND96isr_H100_v5,H100,12,96,1900,98.32,r,,
8x,H100,8,128,1408,24,r,"{'Gpus': [{'Name': 'H100 PCIe', 'Count': 8}]}",
8y,A100,8,128,1408,16,r,,
"""
    assert offers(tmp_path, "c/vms.csv", SKYPILOT + rows) == (
        [("8 × H100 PCIe from c, 8x, r", 3), ("8 × A100 40GB from c, 8y, r", 2)],
        {"implausible": 1},
    )


def test_gpuhunts_columns(tmp_path):
    text = """\
instance_name,location,price,cpu,memory,gpu_count,gpu_name,gpu_memory,spot,disk_size,gpu_vendor,flags
two,r,4.0,24,200.0,2,A100,80.0,False,100.0,nvidia,
two,r,1.0,24,200.0,2,A100,80.0,True,100.0,nvidia,
none,r,0.1,2,8.0,0,,,False,,,
"""
    assert offers(tmp_path, "cloud.csv", text) == (
        [("2 × A100 80GB from cloud, two, r", 2)],
        {"other-term": 1, "no-accelerator": 1},
    )


def test_azures_columns_price_a_reservation_for_its_whole_term(tmp_path):
    headings = (
        "currencyCode,tierMinimumUnits,retailPrice,unitPrice,armRegionName,meterName,armSkuName,unitOfMeasure"
    )
    rows = [(96, "", "Consumption,"), (20, " Spot", "Consumption,"), (19, " Low Priority", "Consumption,")]
    rows += [(50, "", "DevTestConsumption,"), (48 * 8760 * 3, "", "Reservation,3 Years")]
    text = f"{headings},type,reservationTerm\n" + "".join(
        f"USD,0.0,{price},{price},r,ND96isr H100 v5{meter},Standard_ND96isr_H100_v5,1 Hour,{kind}\n"
        for price, meter, kind in rows
    )
    title = "8 × H100 SXM from Azure, Standard_ND96isr_H100_v5, r"
    assert offers(tmp_path, "a.csv", text) == (
        [(title, 12), (f"{title}, reserved for 3 years", 6)],
        {"other-term": 3},
    )


def test_an_export_of_ec2_names_no_gpu(tmp_path):
    text = """Name,API Name,vCPUs,On Demand,Linux Spot Minimum cost,Windows On Demand cost
P5 48xlarge,p5.48xlarge,192 vCPUs,$56.0000 hourly,$20.0000 hourly,unavailable
C5 48xlarge,c5.48xlarge,192 vCPUs,$8.0000 hourly,$3.0000 hourly,$9.0000 hourly
"""
    assert offers(tmp_path, "a.csv", text) == (
        [("8 × H100 SXM from AWS, p5.48xlarge", 7)],
        {"no-accelerator": 1},
    )


def chosen(prices, **options):
    plan = rcpscan.plan(benchmark=LORA, prices=prices, **options)
    return plan.options.filter(recommended=True).select("vendor", "price", "region").row(0)


def test_clouds_are_pinned_and_then_serve_offline(github, cli):
    commit = github.publish(CLOUDS)
    with pytest.raises(rcpscan.FetchError, match="has not been downloaded"):
        chosen("skypilot:north", offline=True)
    printed = " ".join(cli("plan", "--benchmark", LORA, "--prices", "skypilot").stdout.split())
    assert "8 × B200 from south in s-1" in printed
    assert f"skypilot-catalog at commit {commit[:8]} of 2026-05-31" in printed
    assert (len(github.downloads()), len(github.requests)) == (2, 7)
    assert chosen("skypilot:North", offline=True) == ("north", 5.75, "n-1")
    assert chosen(["skypilot:north,south", "skypilot:north"], term="spot", offline=True) == (
        "north",
        2.625,
        "n-1",
    )
    assert len(github.requests) == 7
    github.publish({path: text.replace("46", "40") for path, text in CLOUDS.items()})
    assert chosen("skypilot:north,south") == ("north", 5, "n-1")
    with pytest.raises(rcpscan.InputError, match=r"no cloud 'east'. It has: north and south"):
        chosen("skypilot:east")


@pytest.mark.parametrize(
    "url", ["https://github.com/o/r/blob/master", "https://raw.githubusercontent.com/o/r/master"]
)
def test_a_url_names_one_file(github, url):
    github.publish({"data/a.csv": "gpu,price\nB200,5", "data/bids.csv": "gpu,gpus,price,logs\nB200,8,40,."})
    github.faults["/git/commits/" + github.refs["master"]] = [(404, {})]
    assert chosen(f"{url}/data/a.csv") == (None, 5, None)
    for path, message in (("data", "no file"), ("data/bids.csv", "only a list on this machine")):
        with pytest.raises(rcpscan.InputError, match=message):
            chosen(f"{url}/{path}")


def test_a_corrupt_download_is_no_price_list(github):
    github.publish(CLOUDS)
    github.faults["north/vms.csv"] = ["corrupt"] * 4
    with pytest.raises(rcpscan.FetchError, match="hash mismatch"):
        chosen("skypilot:north")


def test_verify_holds_the_offers_to_the_pinned_list(github, tmp_path, folder):
    github.publish(CLOUDS)
    own = folder({"own.csv": "vendor,gpu,price\nOwn,B200,9"}, "own") / "own.csv"
    source = folder(logs.result("A", "a", [10 + run / 10 for run in range(10)], model="NVIDIA B200"), "v5.1")
    out = rcpscan.report(source, tmp_path / "out", formats="md", prices=["skypilot:all", own]).folder
    github.publish({})
    saved = json.loads((out / "results.json").read_text())
    cached = location(saved["settings"]["price_lists"][0]["sha256"])
    cached.unlink()
    unfetched = rcpscan.verify(out, offline=True)
    assert unfetched.ok
    assert "against their price lists" in unfetched.unchecked[0]
    fetched = rcpscan.verify(out)
    assert fetched.ok
    assert "2 pinned price lists" in fetched.checked
    saved["settings"]["offers"][0]["price"] = 30
    (tmp_path / "forged.json").write_text(json.dumps(saved))
    forged = rcpscan.report(tmp_path / "forged.json", tmp_path / "forged", formats="md").folder
    assert rcpscan.verify(forged).differences == ["north/vms.csv:3: the report's offer is not the list's"]

import json

import pytest

from rcpscan.rules.chips import chip_of, fits, names_nothing

SPELLINGS = {
    "B200": ["NVIDIA HGX B200", "8xB200", "NVIDIA Blackwell GPU (B200-SXM-180GB)", "p6-b200.48xlarge"],
    "GB200": ["NVIDIA GB200 NVL72", "9xXE9680Lx4GB200", "GB 200"],
    "GH200": ["NVIDIA GH200 96GB"],
    "H100 SXM": ["H100-SXM5-80GB", "NVIDIA H100 80GB HBM3", "8xH100", "H100SXM", "DGXH100", "H100 NVLink"],
    "H100 PCIe": ["NVIDIA H100-PCIe-80GB", "h100_pcie", "H100 PCI-E NVLink"],
    "H100 NVL": ["H100 NVL Tensor Core GPU (PCIe)", "H100 94GB"],
    "H200 SXM": ["NVIDIA H200", "H200-SXM5-141GB"],
    "H200 NVL": ["NVIDIA H200-NVL-141GB", "H200 PCIe"],
    "A100 SXM 80GB": ["NVIDIA A100-SXM4-80GB(400W)", "HGX A100 80G"],
    "A100 PCIe 80GB": ["NVIDIA A100 - PCIe - 80 GB"],
    "A100 40GB": ["A100 40GB"],
    "A100": ["8xA100"],
    "L40S": ["NVIDIA L40S", "L40Sx8"],
    "MI350X": ["MI350", "AMD Instinct™ MI350X"],
    "MI355X": ["BM.GPU.MI355X.8", "8xMI355X"],
    "Gaudi 2": ["Intel(R) Gaudi(R) 2 AI Accelerator", "Habana Gaudi2"],
    "TPU v5p": ["TPU-v5p"],
    "TPU v6e": ["TPU-trillium", "TPU v6e (Trillium)"],
    None: ["Synthetic X1", "H100 or H200", "B2000", "N/A", "TPU", ""],
}


@pytest.mark.parametrize("chip", SPELLINGS)
def test_spellings(chip):
    assert {chip_of(text) for text in [*SPELLINGS[chip], chip or ""]} == {chip}


@pytest.mark.parametrize(
    ("typed", "accelerator", "expected"),
    [
        ("H100", "NVIDIA H100-PCIe-80GB", True),
        ("H100 SXM", "NVIDIA H100 80GB HBM3", True),
        ("H100 PCIe", "H100 NVL Tensor Core GPU (PCIe)", False),
        ("H100 80GB", "H100 NVL", False),
        ("A100 80GB", "8xA100", False),
        ("B200", "NVIDIA Blackwell GPU (GB200)", False),
        ("NVIDIA", "NVIDIA H200-SXM5-141GB", True),
        ("X1", "Synthetic X1", True),
        ("X1", "Synthetic X10", False),
    ],
)
def test_what_a_typed_name_fits(typed, accelerator, expected):
    assert fits(typed, accelerator) == expected


def test_every_published_accelerator_has_a_chip(unpacked):
    names = {
        json.loads(path.read_bytes())["accelerator_model_name"] for path in unpacked.glob("**/systems/*.json")
    }
    assert names and [name for name in names if not (chip_of(name) or names_nothing(name))] == []

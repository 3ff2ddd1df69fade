import functools
import os
from pathlib import Path

import pytest

from netspine import DeviceError
from netspine.backend import choose_device

from . import emulator


@functools.cache
def _why_no_gpu():
    try:
        choose_device("cuda")
    except DeviceError:
        return "no usable GPU"
    return None


def _skip_outside_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture
def emulated():
    """Makes ``device="cuda"`` an emulated GPU, and gives the stand-in for CuPy."""
    if reason := emulator.why_unavailable():
        _skip_outside_ci(reason)
    with emulator.emulated_gpus() as cupy:
        yield cupy


@pytest.fixture(params=["cpu", "emulated", "cuda"])
def device(request, monkeypatch):
    """Runs a test once on each device, which becomes the default. Gives its name."""
    name = {"cpu": "cpu", "emulated": "cuda:1", "cuda": "cuda:0"}[request.param]
    if request.param == "emulated":
        request.getfixturevalue("emulated")
    elif request.param == "cuda" and (reason := _why_no_gpu()):
        pytest.skip(reason)
    monkeypatch.setenv("NETSPINE_DEVICE", name)
    return name


@pytest.fixture
def backend(device):
    """The `Device` object of `device`, active."""
    chosen = choose_device(device)
    with chosen.active():
        yield chosen


@pytest.fixture
def data():
    """A folder of real networks that belong to others, and so are not in the repository."""
    folder = Path(os.environ.get("NETSPINE_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        _skip_outside_ci("set NETSPINE_DATA to the folder of real networks")
    return folder

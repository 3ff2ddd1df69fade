"""Two emulated GPUs, so that the CUDA branches of the backend run on any Linux machine.

`arrays` stands in for CuPy, and is stricter. `kernels` builds the generated CUDA C++ with g++.
`streams` delays copies, and `memory` runs out on request. Emulation shows neither races nor speed.
"""

import importlib.util
import shutil
from contextlib import contextmanager

import pytest

from netspine.backend import cuda, cuda_compiler


def why_unavailable():
    if importlib.util.find_spec("cupy") is None:
        return "the emulated device needs CuPy"
    if shutil.which("g++") is None:
        return "the emulated device needs g++"
    return None


@contextmanager
def emulated_gpus():
    """Make ``device="cuda"`` mean an emulated GPU. Yields the stand-in for CuPy."""
    from . import arrays, kernels, memory, streams

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cuda, "import_cupy", lambda: arrays.cupy)
        patch.setattr(cuda_compiler, "launch", kernels.launch)
        cuda.open_gpu.cache_clear()
        patch.setattr(arrays.cupy, "memory", memory.Memory())
        for record in (arrays.cupy.downloads, arrays.cupy.uploads, streams.timeline):
            record.clear()
        try:
            yield arrays.cupy
        finally:
            cuda.open_gpu.cache_clear()

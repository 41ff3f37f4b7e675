"""These tests need CuPy and a device. Without them, test_gpu_stand_in.py runs them on stand_in/."""

import pytest
from thinc import compat
from thinc.api import CupyOps, NumpyOps, use_ops

collect_ignore_glob = ["stand_in/*"] if compat.has_cupy_gpu else ["stand_in/*", "test_*"]
IS_STAND_IN = getattr(compat.cupy, "IS_STAND_IN", False)
# Thinc's own CUDA kernels, which spaCy's tok2vec needs, and which the stand-in can't build.
THINC_KERNELS = ["hash", "gather_add", "seq2col", "backprop_seq2col", "maxout", "backprop_maxout"]


@pytest.fixture(autouse=True)
def on_gpu(monkeypatch):
    from spacy_fastdep.runtime.engine.cuda import runner

    monkeypatch.setattr(runner, "MIN_WORDS", 1)
    if IS_STAND_IN:
        # Emulated warps are slow, and each new model is probed.
        monkeypatch.setattr(runner, "_PROBE_WORDS", 50)
        for name in THINC_KERNELS:
            kernel = compat.cupy.lifted(getattr(NumpyOps(), name))
            monkeypatch.setattr(CupyOps, name, staticmethod(kernel))
    with use_ops("cupy"):
        yield


@pytest.fixture
def traffic():
    if not IS_STAND_IN:
        pytest.skip("only the stand-in counts copies and refuses every mix")
    return compat.cupy.TRAFFIC

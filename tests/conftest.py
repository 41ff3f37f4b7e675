import functools
import gc
import os
from pathlib import Path

# Before NumPy loads: on small matrices, BLAS threads only wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402
from support import toy  # noqa: E402

from spacy_fastdep.pipeline.loading import load_pipeline  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    # What has been imported lasts for the whole run, so the collector need not walk it again.
    gc.freeze()


@pytest.fixture(scope="module", autouse=True)
def _free_models():
    """A pipeline has cycles, and holds large arrays that the collector does not count."""
    yield
    gc.collect()


@pytest.fixture(scope="session")
def edge_cases():
    return Path(__file__).parent / "data" / "edge-cases"


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("FASTDEP_DATA"):
        pytest.skip("FASTDEP_DATA is not set")
    return Path(os.environ["FASTDEP_DATA"]).resolve()


@pytest.fixture(scope="session")
def ewt(real_data):
    return lambda split: real_data / "ud" / "UD_English-EWT" / f"en_ewt-ud-{split}.conllu"


@pytest.fixture(scope="session", params=["en_ewt_fast", "en_ewt_accurate"])
def bundled_name(request):
    return request.param


@pytest.fixture(scope="session")
def english(bundled_name):
    """Each bundled model in turn, on spaCy's tokens. Shared, so tests must not change it."""
    return _bundled(bundled_name)


@functools.cache
def _bundled(name):
    return load_pipeline(name, tokenizer="spacy")


@pytest.fixture(scope="session", params=["fast", "accurate"])
def toy_blocks(request):
    return toy.ACCURATE if request.param == "accurate" else {}


@pytest.fixture(scope="session")
def toy_bytes(toy_blocks):
    return toy.trained(blocks=toy_blocks).get_pipe("fast_dep").to_bytes()


@pytest.fixture
def toy_nlp(toy_blocks, toy_bytes):
    """A small model of each bundled kind, which has learned `support.toy`'s grammar."""
    nlp = toy.untrained(toy_blocks)
    nlp.get_pipe("fast_dep").from_bytes(toy_bytes)
    return nlp

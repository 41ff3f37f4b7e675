import pytest
from support import toy
from support.commands import error_of, figures, python, succeeds
from support.variants import OWNED, trained
from thinc.api import use_ops

from spacy_fastdep.runtime.engine.cuda.network import DeviceNetwork

LEARNED = 85  # LAS


@pytest.fixture(autouse=True)
def starting_on_the_cpu(on_gpu):
    with use_ops("numpy"):
        yield


@pytest.fixture
def no_launch_is_a_failure(monkeypatch):
    launched, parse = [], DeviceNetwork.parse
    monkeypatch.setattr(DeviceNetwork, "parse", lambda *given: launched.append(1) or parse(*given))
    yield
    assert launched


@pytest.fixture
def trees(tmp_path):
    return toy.write(tmp_path / "trees.conllu", 300)


def las(trees, model):
    with use_ops("numpy"):
        return figures(succeeds("evaluate", trees, "--model", model).stdout)["LAS"]


def test_train(trees, tmp_path, no_launch_is_a_failure):
    options = "--lang", "xx", "--config", toy.small_config(tmp_path), "--gpu-id", 0
    succeeds("train", trees, "--dev", trees, *options, "-o", tmp_path / "model")
    assert las(trees, tmp_path / "model") > LEARNED


def test_distill(trees, tmp_path, no_launch_is_a_failure):
    options = "--lang", "xx", "--config", toy.small_config(tmp_path), "--gpu-id", 0
    succeeds("distill", "--silver", trees, *options, "--max-steps", 150, "-o", tmp_path / "model")
    assert las(trees, tmp_path / "model") > LEARNED


def test_spacy_train(trees, tmp_path):
    succeeds("convert", trees, "-o", data := tmp_path / "trees.spacy")
    options = "--paths.train", data, "--paths.dev", data, "--gpu-id", 0, "-o", tmp_path
    assert (
        "Using GPU" in python("-m", "spacy", "train", toy.small_config(tmp_path), *options).stdout
    )
    assert las(trees, tmp_path / "model-best") > LEARNED


def test_parse_gives_the_cpus_bytes(tmp_path, no_launch_is_a_failure):
    text = tmp_path / "text.txt"
    text.write_text("\n\n".join(one.text() for one in toy.sentences(700)))
    expected = succeeds("parse", text).stdout
    assert succeeds("parse", text, "--gpu-id", 0).stdout == expected
    in_two = python("-m", "spacy_fastdep", "parse", text, "--gpu-id", 0, "--processes", 2)
    assert in_two.stdout == expected


def test_a_job_changes_device_only_if_its_output_cannot(tmp_path, trees):
    nlp = trained(OWNED, steps=0)
    nlp.to_disk(tmp_path / "model")
    for model, output in [("en_ewt_fast", "exact/"), (tmp_path / "model", "floats/")]:
        job = "parse", toy.write(trees, 3), "--model", model, "-o", f"{tmp_path}/{output}"
        succeeds(*job)
        if output == "exact/":
            assert "done already" in succeeds(*job, "--gpu-id", 0).stderr
        else:
            assert "another device" in error_of(*job, "--gpu-id", 0)


def test_a_gpu_that_is_not_there(trees):
    assert "there is no GPU 99" in error_of("parse", trees, "--gpu-id", 99)


def test_info_lists_the_gpu():
    assert "\nGPU 0 " in succeeds("info").stdout

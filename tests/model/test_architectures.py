from importlib.metadata import distribution
from pathlib import Path

import pytest
from support import toy
from support.commands import python
from thinc.api import Config

from spacy_fastdep.model.architectures import build_main_v1
from spacy_fastdep.storage.settings import Settings


def test_every_entry_point_resolves():
    points = distribution("spacy-fastdep").entry_points
    assert {"fast_dep", "spacy_fastdep.Main.v1"} <= {point.name for point in points}
    assert all(callable(point.load()) for point in points)


def test_other_pipelines_do_not_pay_for_the_engine():
    script = "import spacy, sys; spacy.blank('en'); print(*sys.modules)"
    loaded = python("-c", script).stdout.split()
    assert "spacy_fastdep.pipeline.factory" in loaded
    assert not [name for name in loaded if name.startswith("spacy_fastdep.runtime.engine")]


@pytest.mark.parametrize(
    ("blocks", "cause"),
    [
        ({"window": {"size": 4}}, "window.size must be from 1 to 9 in steps of 2"),
        ({"classifier": {"width": 5000}}, "classifier.width"),
        ({"classifier": {"width": True}}, "classifier.width"),
        ({"classifier": {"dropout": 1.0}}, "below 1"),
        ({"classifier": {"activation": "gelu"}}, "one of identity, quadratic"),
        ({"classifier": {"widht": 3}}, "no setting 'widht'"),
        ({"tags": {"noise": 0.1}}, "needs outside tags"),
        ({"encoder": {"scaffold": True}}, "needs an encoder"),
        ({"encoder": {"kind": "tok2vec"}}, "each need the other"),
        ({"encoder": {"kind": "tok2vec"}, "words": {"pretrained": True}}, "no effect"),
    ],
)
def test_bad_settings_are_refused_when_the_config_is_read(blocks, cause):
    with pytest.raises(ValueError, match=cause):
        toy.untrained(blocks)


def test_the_defaults_are_those_of_the_default_config():
    config = Config().from_disk(Path(__file__).parents[2] / "configs/fast.cfg")
    blocks = config["components"]["fast_dep"]["model"]
    del blocks["@architectures"]
    assert build_main_v1(**blocks).attrs["settings"] == build_main_v1().attrs["settings"]


def test_a_setting_that_a_saved_model_predates_keeps_its_old_behaviour():
    settings = Settings.from_saved({"window": {"size": 3}, "classifier": {}})
    assert (settings.window.segmenter_places, settings.window.line_breaks) == (3, False)
    assert settings.classifier.smoothing == 0

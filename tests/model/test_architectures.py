from importlib.metadata import distribution

import pytest
from support.commands import python

from spacy_fastdep.model.architectures import build_main_v1


def test_every_entry_point_resolves():
    points = distribution("spacy-fastdep").entry_points
    assert {"fast_dep", "spacy_fastdep.Main.v1"} <= {point.name for point in points}
    assert all(callable(point.load()) for point in points)


def test_other_pipelines_do_not_pay_for_the_engine():
    script = "import spacy, sys; spacy.blank('en'); print(*sys.modules)"
    loaded = python("-c", script).stdout.split()
    assert "spacy_fastdep.pipeline.factory" in loaded
    assert not [name for name in loaded if name.startswith("spacy_fastdep.engine")]


@pytest.mark.parametrize(
    "setting",
    [{"window": 4}, {"hidden_width": 0}, {"hidden_width": 5000}, {"parser_dropout": 1.0}],
    ids=str,
)
def test_bad_settings_are_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        build_main_v1(**setting)

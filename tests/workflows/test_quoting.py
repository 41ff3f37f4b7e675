import re
import shlex
from pathlib import Path

import pytest
import srsly

from workflow.__main__ import unquoted

PROJECT = srsly.read_yaml(Path(__file__).parents[2] / "project.yml")


@pytest.mark.parametrize("value", ["", r"C:\My Corpora\it's here"])
def test_windows_gives_each_step_the_arguments_that_other_systems_do(value):
    def filled(variable):
        return value if isinstance(given := PROJECT["vars"][variable[1]], str) else str(given)

    scripts = [line for command in PROJECT["commands"] for line in command["script"]]
    lines = [re.sub(r"\$\{vars\.(\w+)\}", filled, line) for line in scripts]
    # As `spacy project run` splits them.
    on_windows = [unquoted(shlex.split(line, posix=False)) for line in lines]
    assert on_windows == list(map(shlex.split, lines)) and value in on_windows[0]

"""Runs the README's examples as they are written, in an empty folder, on an installed copy."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from support import toy

README = (Path(__file__).parents[1] / "README.md").read_text("utf-8")

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "book.txt").write_text("Otters swim. They eat fish.\n")
    toy.write(Path(folder, "train.conllu"), 20)
    programs = re.findall(r"^```python\n(.*?)^```", README, re.M | re.S)
    commands = re.findall(r"^python -m spacy_fastdep .*", README, re.M)
    assert programs and commands
    for code in programs:
        subprocess.run([sys.executable, "-c", code], cwd=folder, check=True, capture_output=True)
    for command in commands:
        subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True)
    print(f"ok: {len(programs)} programs and {len(commands)} commands")

"""Running the commands as a user would."""

import subprocess
import sys

from click.testing import CliRunner

from spacy_fastdep.cli.app import app


def fastdep(*arguments, stdin=None):
    """In this process, which is quicker. An uncaught exception fails the test."""
    return CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)


def succeeds(*arguments, **options):
    result = fastdep(*arguments, **options)
    assert result.exit_code == 0, result.stderr
    return result


def error_of(*arguments, **options):
    result = fastdep(*arguments, **options)
    assert result.exit_code == 1
    assert result.stderr.count("error: ") == 1
    return result.stderr.partition("error: ")[2]


def python(*arguments, check=True, executable=sys.executable, **options):
    command = [executable, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


def figures(output):
    """The two-column lines of `evaluate`."""
    rows = [line.split() for line in output.splitlines()]
    return {row[0]: float(row[1].replace(",", "")) for row in rows if len(row) == 2}


def assert_valid_ud(path):
    python("-c", "import sys; from udtools.cli import main; sys.exit(main())",
           "--lang", "ud", "--level", "2", path)  # fmt: skip

import pytest
from support.commands import assert_valid_ud

from spacy_fastdep.files.faults import Faults
from spacy_fastdep.treebanks.constituency.convert import Omissions, convert_file


@pytest.fixture(scope="session")
def convert(tmp_path_factory):
    """Converts text or bytes by way of a file."""
    folder = tmp_path_factory.mktemp("trees")

    def convert(content, scheme="ud", *, name="a.mrg", faults=None, omissions=None, **options):
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        faults, omissions = faults or Faults(), omissions or Omissions()
        return list(convert_file(path, scheme, faults, omissions, **options))

    return convert


@pytest.fixture
def validate(tmp_path):
    def validate(sentences):
        path = tmp_path / "converted.conllu"
        path.write_bytes("".join(sentence.to_conllu() for sentence in sentences).encode())
        assert_valid_ud(path)

    return validate

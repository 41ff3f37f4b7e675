"""Inputs and outputs behind URLs. The S3 tests need SeaweedFS's `weed` in FASTDEP_WEED."""

import os
import threading
from contextlib import contextmanager

import fsspec
import pytest
from support import bulk, stores
from support.commands import error_of, python, succeeds
from support.processes import dask_cluster, started, wait_until

from spacy_fastdep.errors import UserError
from spacy_fastdep.files import locks
from spacy_fastdep.files.urls import locate

SMALL = ["--shard-size", 1]


@pytest.fixture(autouse=True)
def short_lease(monkeypatch):
    monkeypatch.setattr(locks, "LEASE_SECONDS", 0.2)


@contextmanager
def signed_in(endpoint, user):
    import s3fs

    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in stores.environment(endpoint, user).items():
            patch.setenv(name, value)
        s3fs.S3FileSystem.clear_instance_cache()
        try:
            yield s3fs.S3FileSystem(use_listings_cache=False)
        finally:
            s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    if not os.environ.get("FASTDEP_WEED"):
        pytest.skip("FASTDEP_WEED is not set")
    with stores.seaweed(os.environ["FASTDEP_WEED"], tmp_path_factory.mktemp("s3")) as url:
        with signed_in(url, "admin") as store:
            for bucket in ("corpora", "parses"):
                store.mkdir(bucket)
            store.pipe("corpora/one.txt", b"Otters swim.")
        yield url


@pytest.fixture
def s3(endpoint):
    with signed_in(endpoint, "writer") as store:
        yield store


def contents(store, folder):
    names = (path.removeprefix(f"{folder}/") for path in store.find(folder))
    return {name: store.cat_file(f"{folder}/{name}") for name in names if name[:1] not in "."}


@pytest.mark.slow
def test_a_killed_job_on_dask_from_bucket_to_bucket(s3, tmp_path):
    bulk.write_jsonl(tmp_path / "in" / "big.jsonl", bulk.texts(250))
    (tmp_path / "in" / "small.txt").write_text("Otters swim.")
    s3.pipe({f"corpora/dump/{name}": data for name, data in bulk.contents(tmp_path / "in").items()})
    options = [*SMALL, "--output-format", "parquet"]
    succeeds("parse", tmp_path / "in", "-o", tmp_path / "unbroken", *options)
    with dask_cluster(tmp_path, [2]) as (address, _):
        arguments = ["parse", "s3://corpora/dump", "-o", "s3://parses/dump", *options]
        with started(*arguments, "--scheduler", address) as process:
            wait_until(lambda: len(s3.find("parses/.dump.fastdep-job/parts")) > 10, process)
        assert "big.parquet" not in contents(s3, "parses/dump")
        assert "from an earlier run" in succeeds(*arguments, "--scheduler", address).stderr
    assert contents(s3, "parses/dump") == bulk.contents(tmp_path / "unbroken")


@pytest.mark.slow
def test_forked_workers_reach_the_store(s3):
    arguments = ["parse", "s3://corpora/one.txt", "-o", "s3://parses/forked/", "--processes", 2]
    python("-m", "spacy_fastdep", *arguments, timeout=120)
    assert b"Otters" in contents(s3, "parses/forked")["one.conllu"]


@pytest.mark.slow
def test_empty_objects_that_mark_folders(s3):
    for key in ("marked/", "marked/sub/", "marked/hollow/", "marked/sub_$folder$"):
        s3.call_s3("put_object", Bucket="corpora", Key=key)
    s3.call_s3("put_object", Bucket="parses", Key="marked/")
    s3.pipe("corpora/marked/sub/a.txt", b"Otters swim.")
    for name in ("s3://corpora/marked", "s3://corpora/marked/"):
        succeeds("parse", name, "-o", "s3://parses/marked")
        assert list(contents(s3, "parses/marked")) == ["sub/a.conllu"]


def test_globs_in_a_bucket(s3):
    names = ["a.txt", "b.csv", "sub/c.txt", "sub/deep/d.txt", ".hidden/e.txt"]
    s3.pipe({f"corpora/globbed/{name}": b"Otters swim." for name in names})
    for pattern, n_files in [("*.txt", 1), ("*/*.txt", 1), ("**/*.txt", 3), ("s*", 2)]:
        output = succeeds("parse", f"s3://corpora/globbed/{pattern}").stdout
        assert output.count("\tOtters\t") == n_files


def test_a_mistyped_bucket_is_not_made(s3, monkeypatch):
    calls = requests_made(monkeypatch)
    assert "s3://prases/out" in error_of("parse", "s3://corpora/one.txt", "-o", "s3://prases/out/")
    assert "put_object" in calls and "create_bucket" not in calls
    assert not s3.exists("prases")


def test_a_user_who_may_write_only_under_a_prefix(endpoint):
    with signed_in(endpoint, "tenant") as store:
        succeeds("parse", "s3://corpora/one.txt", "-o", "s3://corpora/tenant/out/")
        assert list(contents(store, "corpora/tenant/out")) == ["one.conllu"]
        succeeds("parse", "s3://corpora/one.txt", "-o", "s3://corpora/tenant/")
        assert (
            "done already"
            in succeeds("parse", "s3://corpora/one.txt", "-o", "s3://corpora/tenant/").stderr
        )
        assert "Denied" in error_of("parse", "s3://corpora/one.txt", "-o", "s3://corpora/other/")


def test_wrong_or_missing_credentials_give_a_message(endpoint, monkeypatch):
    with signed_in(endpoint, "stranger"):
        assert "s3://corpora/one.txt" in error_of("parse", "s3://corpora/one.txt")
    with signed_in(endpoint, ""):
        assert "credentials" in error_of("parse", "s3://corpora/one.txt")
        assert "credentials" in error_of("parse", "-", "-o", "s3://parses/a.conllu", stdin="Hi.")


def requests_made(monkeypatch):
    from aiobotocore.client import AioBaseClient
    from botocore import xform_name

    calls, call = [], AioBaseClient._make_api_call

    def counted(client, operation, arguments):
        calls.append(xform_name(operation))
        return call(client, operation, arguments)

    monkeypatch.setattr(AioBaseClient, "_make_api_call", counted)
    return calls


def test_a_small_file_costs_few_requests(s3, monkeypatch):
    monkeypatch.setattr(locks, "LEASE_SECONDS", 2)
    n_files = 20
    s3.pipe({f"corpora/many/{n}.txt": b"Otters swim." for n in range(n_files)})
    calls = requests_made(monkeypatch)
    succeeds("parse", "s3://corpora/many", "-o", "s3://parses/many")
    assert 3 * n_files <= len(calls) <= 10 * n_files
    calls.clear()
    assert (
        "20 of 20 files" in succeeds("parse", "s3://corpora/many", "-o", "s3://parses/many").stderr
    )
    # s3fs takes two to read each receipt. The inputs and outputs are only listed.
    assert len(calls) < 3 * n_files


def test_a_changed_object_is_noticed(s3):
    arguments = ["parse", "s3://corpora/changing.txt", "-o", "s3://parses/changing/"]
    s3.pipe("corpora/changing.txt", b"Otters swim.")
    succeeds(*arguments)
    s3.pipe("corpora/changing.txt", b"Ravens swim.")
    assert "has changed" in error_of(*arguments)


def test_a_changed_page_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (page := tmp_path / "a.txt").write_text("Otters swim.")
    with stores.web_server(tmp_path) as url:
        arguments = ["parse", f"{url}/a.txt", "-o", f"{tmp_path}/out/"]
        succeeds(*arguments)
        assert "done already" in succeeds(*arguments).stderr
        page.write_text("Ravens swim.")
        assert "has changed" in error_of(*arguments)
        succeeds(*arguments, "--overwrite")
        assert "No such file" in error_of("parse", f"{url}/b.txt")
    assert b"Ravens" in bulk.contents(tmp_path / "out")["a.conllu"]


def test_a_driver_s_own_error_does_not_end_the_lease(tmp_path, monkeypatch):
    lock, store = locate(f"memory://{tmp_path}/lock"), type(fsspec.filesystem("memory"))
    has_failed = threading.Event()

    def failing(*_):
        has_failed.set()
        raise RuntimeError("throttled")

    with locks.claimed(lock, "out"):
        with monkeypatch.context() as patch:
            patch.setattr(store, "put_file", failing)
            assert has_failed.wait(30)
            output = f"memory://{tmp_path}/a.conllu"
            assert "throttled" in error_of("parse", "-", "-o", output, stdin="Hi.")
        with pytest.raises(UserError, match="another job"), locks.claimed(lock, "out"):
            pass

"""Inputs on a web server, however it sends them, and listings that fail."""

import gzip
import io
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import fsspec
import pyarrow
import pyarrow.parquet
import pytest
from fsspec.implementations.http import HTTPFileSystem
from support import bulk, stores
from support.commands import error_of, succeeds

TABLE = b"text\nOtters swim.\nHerons wait.\n"
DOCUMENTS = [("1", "Otters swim."), ("2", "Herons wait.")]


class Handler(SimpleHTTPRequestHandler):
    """The query, or a folder's name, says how to answer."""

    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def send_head(self):
        how, file = self.path.partition("?")[2], Path(self.translate_path(self.path))
        if file.name == "dropped":
            self.close_connection = True
            return None
        if file.name == "503" or how.isdigit():
            return self.send_error(int(how or file.name))
        if how not in ("chunked", "gzip", "labelled", "cut", "ranges"):
            return super().send_head()
        data, headers, status = file.read_bytes(), {}, 200
        if how in ("gzip", "labelled"):
            data = gzip.compress(data) if how == "gzip" else data
            headers["Content-Encoding"] = "gzip"
        if how == "ranges" and "Range" in self.headers:
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            data, status = data[first : last + 1], 206
        if how in ("chunked", "cut"):
            headers["Transfer-Encoding"] = "chunked"
            data = b"".join(b"1\r\n%c\r\n" % byte for byte in data)
            data += b"0\r\n\r\n" if how == "chunked" else b""
            self.close_connection = how == "cut"
        else:
            headers["Content-Length"] = len(data)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        return io.BytesIO(data)


@pytest.fixture
def url(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    (site := tmp_path / "site").mkdir()
    (site / "a.csv").write_bytes(TABLE)
    (site / "a.csv.gz").write_bytes(gzip.compress(TABLE))
    table = pyarrow.table({"text": [text for _, text in DOCUMENTS]})
    pyarrow.parquet.write_table(table, site / "a.parquet")
    with stores.web_server(site, Handler) as url:
        yield url


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.parquet"])
@pytest.mark.parametrize("query", ["chunked", "gzip", "key=a/b.txt"])
def test_any_way_of_sending_a_file(url, name, query):
    assert bulk.rebuilt(succeeds("parse", f"{url}/{name}?{query}").stdout) == DOCUMENTS
    command = "parse", f"{url}/{name}?{query}", "-o", "out/", "--output-format", "jsonl"
    succeeds(*command)
    assert {row["source"] for row in bulk.read_jsonl(Path("out/a.jsonl").read_text())} == {name}
    assert "done already" in succeeds(*command).stderr


def test_a_compressed_file_that_is_labelled_as_encoded(url):
    assert bulk.rebuilt(succeeds("parse", f"{url}/a.csv.gz?labelled").stdout) == DOCUMENTS


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
@pytest.mark.parametrize("query", ["ranges", "whole"])
def test_a_long_file_with_and_without_ranges(url, name, query, monkeypatch):
    monkeypatch.setattr(HTTPFileSystem, "blocksize", 8)
    monkeypatch.setattr(fsspec.filesystem("http"), "block_size", 8)
    assert bulk.rebuilt(succeeds("parse", f"{url}/{name}?{query}").stdout) == DOCUMENTS


@pytest.mark.slow
def test_workers_ask_for_their_own_ranges(url, monkeypatch):
    monkeypatch.setattr(HTTPFileSystem, "blocksize", 8)
    texts = bulk.texts(100)
    bulk.write_jsonl(Path("site/a.jsonl"), texts)
    pyarrow.parquet.write_table(pyarrow.table({"text": texts}), "site/b.parquet", row_group_size=9)
    for name in ("a.jsonl", "b.parquet"):
        options = "--shard-size", 1, "--processes", 2
        output = succeeds("parse", f"{url}/{name}?ranges", *options).stdout
        assert output == succeeds("parse", f"site/{name}", "--shard-size", 1).stdout


@pytest.mark.parametrize("query", ["", "?chunked", "?gzip"])
def test_an_empty_file(url, query):
    Path("site/empty.txt").touch()
    assert succeeds("parse", f"{url}/empty.txt{query}").stdout == ""


@pytest.mark.parametrize(
    ("query", "cause"),
    [("403", "403 Forbidden"), ("503", "503 Service"), ("404", "No such file"), ("cut", "payload")],
)
def test_a_failure_is_named(url, query, cause):
    message = error_of("parse", f"{url}/a.csv?{query}", "-o", "out.conllu")
    assert message.startswith(f"cannot read {url}/a.csv?{query}: ") and cause in message
    assert not Path("out.conllu").exists()


@pytest.mark.parametrize("name", ["in", "in/", "in/**/*.txt", "in/*/*/*.txt"])
@pytest.mark.parametrize("failing", ["dropped", "503"])
def test_a_subfolder_that_is_not_listed_stops_the_job(url, name, failing):
    for folder in ("sub/one", "sub/two"):
        Path("site/in", folder).mkdir(parents=True)
        Path("site/in", folder, "a.txt").write_text("Otters swim.")
    assert succeeds("parse", f"{url}/{name}").stdout.count("\tOtters\t") == 2
    Path("site/in/sub/two").rename(f"site/in/sub/{failing}")
    assert f"cannot read {url}/in/sub/{failing}" in error_of("parse", f"{url}/{name}")


def test_a_listing_s_other_links_are_no_files(url):
    Path("site/in").mkdir()
    Path("site/in/a.txt").write_text("Otters swim.")
    links = ["?C=N;O=D", "./", "../", "../a.csv", "#top", "mailto:al", "a.txt", "./a.txt"]
    Path("site/in/index.html").write_text("".join(f'<a href="{link}">a</a>' for link in links))
    succeeds("parse", f"{url}/in/", "-o", "out")
    assert list(bulk.contents(Path("out"))) == ["a.conllu"]


@pytest.mark.parametrize("name", ["in", "in/**/*.txt"])
def test_nor_is_a_subfolder_of_any_other_store_left_out(name, tmp_path, monkeypatch):
    store = fsspec.filesystem("memory")
    store.pipe({f"{tmp_path}/in/{path}": b"Otters swim." for path in ("a.txt", "b/c/d.txt")})
    assert succeeds("parse", f"memory://{tmp_path}/{name}").stdout.count("\tOtters\t") == 2
    ls = type(store).ls

    def dropping(self, path, **options):
        if path.endswith("/b/c"):
            raise ConnectionResetError("connection lost")
        return ls(self, path, **options)

    monkeypatch.setattr(type(store), "ls", dropping)
    assert "in/b/c: connection lost" in error_of("parse", f"memory://{tmp_path}/{name}")

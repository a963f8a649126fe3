import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from taxfuse.errors import InputError
from taxfuse.sources.fetch import CHECKSUMS, NATIONAL_TABLES, RETRIES, fetch_asec, fetch_soi

ASEC = "/2024/march/asecpub24csv.zip"


def archive(text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        zipped.writestr(zipfile.ZipInfo("pppub24.csv"), text)
    return buffer.getvalue()


GOOD = archive("PH_SEQ\n1\n")


class Handler(BaseHTTPRequestHandler):
    """Gives a path's replies in turn, and then its last one again."""

    def do_GET(self):
        self.server.requests += 1
        replies = self.server.replies.get(self.path, [404])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if isinstance(reply, int):
            self.send_error(reply)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(GOOD if reply == "cut" else reply)))
        self.end_headers()
        self.wfile.write(GOOD[:20] if reply == "cut" else reply)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        http.replies, http.requests, http.url = {}, 0, f"http://127.0.0.1:{http.server_port}"
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield http
        http.shutdown()


def visible(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def test_a_download_is_retried_recorded_and_not_repeated(server, tmp_path, capsys):
    server.replies[ASEC] = [503, "cut", GOOD]
    (path,) = fetch_asec([2024], tmp_path, server.url)
    assert path.read_bytes() == GOOD
    assert "100%" in capsys.readouterr().err
    assert (
        tmp_path / CHECKSUMS
    ).read_text() == f"{hashlib.sha256(GOOD).hexdigest()}  {path.name}\n"
    assert fetch_asec([2024], tmp_path, server.url) == [path]
    assert server.requests == 3


@pytest.mark.parametrize("reply", ["cut", 500, b"<html>Access denied</html>"])
def test_a_failed_download_leaves_nothing(server, tmp_path, reply):
    server.replies[ASEC] = [reply]
    with pytest.raises(InputError, match=r"asecpub24csv\.zip could not be fetched"):
        fetch_asec([2024], tmp_path, server.url)
    assert server.requests == 1 + RETRIES
    assert visible(tmp_path) == []


def test_a_damaged_copy_is_replaced_only_by_the_recorded_file(server, tmp_path):
    server.replies[ASEC] = [GOOD]
    (path,) = fetch_asec([2024], tmp_path, server.url)
    path.write_bytes(b"damaged")
    server.replies[ASEC] = [archive("revised")]
    with pytest.raises(InputError, match="does not match the known hash"):
        fetch_asec([2024], tmp_path, server.url)
    server.replies[ASEC] = [GOOD]
    assert fetch_asec([2024], tmp_path, server.url)[0].read_bytes() == GOOD


def test_half_a_file_from_elsewhere_is_not_recorded(server, tmp_path):
    (tmp_path / "asecpub24csv.zip").write_bytes(GOOD[:20])
    with pytest.raises(InputError, match="already there and is damaged"):
        fetch_asec([2024], tmp_path, server.url)
    assert CHECKSUMS not in visible(tmp_path)


def test_an_unpublished_year_is_not_retried(server, tmp_path):
    with pytest.raises(InputError, match="is not published"):
        fetch_asec([2031], tmp_path, server.url)
    with pytest.raises(InputError, match="from 2019 on"):
        fetch_asec([2018], tmp_path, server.url)
    assert server.requests == 1


def test_soi_tables_come_without_a_state_table_that_is_not_out(server, tmp_path, caplog):
    server.replies = {f"/23{table}": [b"workbook"] for table in NATIONAL_TABLES}
    paths = fetch_soi([2023], tmp_path, server.url)
    assert [path.name for path in paths] == [f"23{table}" for table in NATIONAL_TABLES]
    assert "state table for 2023 is not published" in caplog.text

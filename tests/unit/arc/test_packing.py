import io
import os
import random
import subprocess
import tempfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from support import files
from support.command import trialbox
from trialbox.arc import packing
from trialbox.core.errors import InputError

PYTHON = {"main.py": "print(1)\n", "requirements.txt": ""}
RANDOM = "q7Zr4Tn9Lw2Xc8Vb5Km3Hd6Js1Pf0GyUeAoI"


def pack(source, *arguments):
    return packing.pack(source, Path(tempfile.mkdtemp(dir=Path.cwd()), "out.zip"), *arguments).path


def names(archive):
    return [name for name in zipfile.ZipFile(archive).namelist() if not name.endswith("/")]


def test_the_same_files_give_the_same_bytes():
    files.write("one", PYTHON | {"z/é.txt": "x", "a.sh": ""})
    files.write("other é", {"a.sh": "", "z/é.txt": "x"} | PYTHON)
    os.utime("one/main.py", (10**9, 10**9))
    os.chmod("one/a.sh", 0o700)
    assert pack("one").read_bytes() == pack("other é").read_bytes()


def test_what_is_left_out():
    clutter = ".git/config .env sub/.env.local account.txt last-run.txt __pycache__/a.pyc web/node_modules/a/b.js"
    clutter += " any/pyvenv.cfg .pytest_cache/x results/1/run_meta.json notes/a.md t/requirements.yaml t/tests/a.ts"
    kept = PYTHON | {".env.example": "KEY=", "sdk/setup.py": "", "template/.gitignore": ""}
    files.write("mine", dict.fromkeys(clutter.split(), "") | kept)
    assert names(pack("mine", ["*.md"])) == sorted(kept)


def test_packing_into_the_folder_twice_gives_one_zip():
    files.write("mine", PYTHON)
    for _ in range(2):
        trialbox("arc", "pack", "mine", "--out", "mine/entry.zip", "--no-start")
    assert names("mine/entry.zip") == sorted(PYTHON)


def test_a_link_becomes_a_copy_unless_it_leads_outside():
    files.write("mine", PYTHON | {"real/a.txt": "content"})
    os.symlink("real", "mine/alias")
    assert zipfile.ZipFile(pack("mine")).read("alias/a.txt") == b"content"
    files.write(".", {"private.txt": ""})
    os.symlink("../private.txt", "mine/out")
    with pytest.raises(InputError, match="out is a link to"):
        pack("mine")


@pytest.mark.parametrize(
    "given, message",
    [
        ({"main.py": ""}, "must include requirements.txt at the archive root. An empty"),
        ({"index.js": ""}, "must include package.json at"),
        ({"README": ""}, "must include main.py, requirements.txt at"),
    ],
)
def test_a_wrong_layout(given, message):
    with pytest.raises(InputError, match=message):
        pack(files.write("mine", given))


def test_the_limit_is_on_the_zip_and_names_the_largest_file(monkeypatch):
    monkeypatch.setattr(packing, "MAX_BYTES", 100_000)
    assert names(pack(files.write("mine", PYTHON | {"zeros": bytes(200_000)})))
    with pytest.raises(InputError, match=r"largest files are bin/agent \(0.3 MB\)"):
        pack(files.write("mine", {"bin/agent": random.randbytes(300_000)}))


@pytest.mark.parametrize(
    "content",
    [
        f'\nKEY = "sk-{RANDOM}"',
        f'\r\n{{"key": "sk-ant-api03-{RANDOM}"}}',
        f"\nkey: sk-{RANDOM}".encode("utf-16"),
        f"\nghp_{RANDOM}",
        f'\nclient = OpenAI(api_key="{RANDOM}")',
        f'\nos.environ["OPENAI_API_KEY"] = "{RANDOM}"',
        f'\nAPI_KEY: str = "{RANDOM}"',
        f'\nos.getenv("OPENAI_API_KEY") or "{RANDOM}"',
        f'\n{{"refresh_token": "{RANDOM}"}}',
        f"\n--extra-index-url https://me:{RANDOM}@index.invalid",
        f"\n{RANDOM.encode().hex()[:32]}.{RANDOM[:16]}",
        f"\n//registry.invalid/:_authToken={RANDOM}",
        f"\n-----BEGIN PRIVATE KEY-----\n{RANDOM}{RANDOM}\n",
        "\nmy own " + RANDOM[::-1],
        "\nfrom the file " + RANDOM[5:20],
        "\nlogin('hunter-Two9')",
    ],
)
def test_a_key_is_refused_by_its_line_and_never_shown(content, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", RANDOM[::-1])
    own = {".env": f"MY_KEY={RANDOM[5:20]}", "account.txt": "me@example.org\r\nhunter-Two9\r\n"}
    with pytest.raises(InputError, match=r"sub/file\.txt:2 holds") as error:
        pack(files.write("mine", PYTHON | own | {"sub/file.txt": content}))
    assert RANDOM[5:20] not in str(error.value) and "hunter" not in str(error.value)


def test_what_only_speaks_of_keys_is_packed(monkeypatch):
    monkeypatch.setenv("SOME_KEY", "production")
    text = f"""sk-your-key-goes-here-0000000 sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx task-{RANDOM} production
    api_key = os.environ["OPENAI_API_KEY"]; api_key=resolve_the_key_from_the_settings;
    apiKey: readApiKeyFromEnvironment, OpenAI(api_key=visual_api_key, base_url=visual_base_url2)
    "integrity": "sha512-{RANDOM}" -----BEGIN PRIVATE KEY----- .sk-folding-cube-with-a-long-name"""
    assert "notes.txt" in names(pack(files.write("mine", PYTHON | {"notes.txt": text})))


def test_a_git_url_with_or_without_a_branch_and_folder():
    def git(*arguments):
        identity = ("-c", "user.name=t", "-c", "user.email=t@example.org")
        subprocess.run(["git", *identity, "-C", "repo", *arguments], check=True, capture_output=True)

    files.write("repo", PYTHON)
    for step in ("init -b main", "add .", "commit -m 1", "checkout -b try/js"):
        git(*step.split())
    files.write("repo/agents/js", {"index.js": "", "package.json": "{}"})
    for step in ("add .", "commit -m 2", "checkout main", "update-server-info"):
        git(*step.split())
    assert pack(Path("repo").resolve().as_uri()).read_bytes() == pack("repo").read_bytes()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=Path.cwd())) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            page = f"http://127.0.0.1:{server.server_port}/repo/.git/tree"
            assert names(pack(f"{page}/try/js/agents/js")) == ["index.js", "package.json"]
            with pytest.raises(InputError, match="main has no folder agents"):
                pack(f"{page}/main/agents")
        finally:
            server.shutdown()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def test_a_key_inside_an_earlier_bundle_is_refused():
    with pytest.raises(InputError, match=r"old\.zip: account\.txt is a file of keys"):
        pack(files.write("mine", PYTHON | {"old.zip": zipped({"account.txt": "me"})}))


def test_a_zip_that_could_unpack_without_bound_is_refused():
    files.write(".", {"theirs.zip": zipped(PYTHON, zipfile.ZIP_BZIP2)})
    with pytest.raises(InputError, match="with deflate"):
        pack("theirs.zip")


def test_runs_and_account_files_beside_the_adapter_do_not_change_its_zip():
    before = names(pack(files.write("mine", PYTHON | {"notes": "PRIVATE KEY-----\n" + "a: " * 99})))
    left = ("results/1/run_meta.json", "results/2/grade.json", "results/2/grader-1.log", "prod.env", "account.txt.bak")
    assert names(pack(files.write("mine", dict.fromkeys(left, "x")))) == before

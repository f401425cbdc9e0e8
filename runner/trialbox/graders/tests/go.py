"""go test reports only on stdout, which the code under test shares. So each test is made to record its own outcome."""

import json
import posixpath
import re

from trialbox.core.tree import Entry, Tree, file_of
from trialbox.graders.tests.probes import source

_TEXT = r"//[^\n]*|/\*.*?\*/|`[^`]*`|\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])*'"
_SIGNATURE = r"\(\s*(?P<t>\w+\s)?\s*(?P<type>\*\s*(?:\w+\.)?[TF])\s*,?\s*\)\s*\{"
_TOKEN = re.compile(
    rf"{_TEXT}|^\ufeff?package\s+(?P<package>\w+)|(?P<run>\.Run\()|(?P<head>^func\s+(?:Test|Fuzz)\w*|\bfunc\s*){_SIGNATURE}",
    re.DOTALL | re.MULTILINE,
)
_NOT_BUILT = re.compile(r"(^|/)(testdata/|vendor/|[._])")


def watched(tree: Tree) -> Tree:
    """The test files with a call at the start of each test and subtest, and for each package the file that it calls."""
    files: dict[str, Entry] = {}
    for path, entry in tree.items():
        if path.endswith("_test.go") and entry.kind == "file" and not _NOT_BUILT.search(path):
            text, package = watch(entry.read().decode(errors="surrogateescape"), path)
            files[path] = file_of(text.encode(errors="surrogateescape"))
            if package:
                probe = source("watch.go").read().replace(b"package probe", f"package {package}".encode())
                files[posixpath.join(posixpath.dirname(path), f"trialbox_{package}_probe_test.go")] = file_of(probe)
    return files


def watch(text: str, path: str) -> tuple[str, str]:
    """The text, with its line numbers as they were, and the name of its package."""
    package, last_run = "", -1

    def rewrite(token: re.Match[str]) -> str:
        nonlocal package, last_run
        package = package or token["package"] or ""
        last_run = token.start() if token["run"] else last_run
        if not token["head"]:
            return token[0]
        if token["head"].strip() == "func" and last_run <= text.rfind("\n", 0, token.start()):
            return token[0]
        name = (token["t"] or "_").strip()
        start = token[0] if name != "_" else f"{token['head']}({(name := 'trialboxT')} {token['type']}) {{"
        return f"{start} defer trialboxWatch({name}, {json.dumps(path, ensure_ascii=False)})();"

    return _TOKEN.sub(rewrite, text), package

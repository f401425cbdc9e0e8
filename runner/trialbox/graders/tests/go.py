"""go test reports only on stdout, which the code under test shares. So each test is made to record its own outcome."""

import json
import re

from trialbox.core.frozen import digest_of
from trialbox.core.tree import Tree, file_of
from trialbox.graders.tests.probes import source

_TEXT = r"//[^\n]*|/\*.*?\*/|`[^`]*`|\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])*'"
_SIGNATURE = r"\(\s*(?P<t>\w+\s)?\s*(?P<type>\*\s*(?:\w+\.)?[TF])\s*,?\s*\)\s*\{"
_TOKEN = re.compile(
    rf"{_TEXT}|(?P<package>^\ufeff?package\s+\w+)|(?P<run>\.Run\()|(?P<head>^func\s+(?:Test|Fuzz)\w*|\bfunc\s*){_SIGNATURE}",
    re.DOTALL | re.MULTILINE,
)
_NOT_BUILT = re.compile(r"(^|/)(testdata/|vendor/|[._])")


def watched(tree: Tree) -> Tree:
    tests = {path: entry for path, entry in tree.items() if path.endswith("_test.go") and not _NOT_BUILT.search(path)}
    return {
        path: file_of(watch(entry.read().decode(errors="surrogateescape"), path).encode(errors="surrogateescape"))
        for path, entry in tests.items()
        if entry.kind == "file"
    }


def watch(text: str, path: str) -> str:
    """With a call at the start of each test and subtest, and probe/watch.go at the end. Line numbers stay."""
    prefix, last_run = f"trialbox{digest_of(path)[:8]}", -1  # The files of a package share their names.

    def rewrite(token: re.Match[str]) -> str:
        nonlocal last_run
        if token["package"]:
            return f'{token[0]}; import ({prefix}JSON "encoding/json"; {prefix}OS "os"; {prefix}Testing "testing")'
        last_run = token.start() if token["run"] else last_run
        if not token["head"]:
            return token[0]
        is_subtest = last_run > text.rfind("\n", 0, token.start()) and "testing." in token["type"]
        if token["head"].strip() == "func" and not is_subtest:
            return token[0]
        name = (token["t"] or "_").strip()
        start = token[0] if name != "_" else f"{token['head']}({(name := prefix)} {token['type']}) {{"
        return f"{start} defer {prefix}Watch({name}, {json.dumps(path, ensure_ascii=False)})();"

    return _TOKEN.sub(rewrite, text) + "\n" + source("watch.go").read().decode().replace("trialbox", prefix)

"""cargo test: reads the files that probe/cargo_runner.sh has each test program write."""

import re
from collections.abc import Iterator

from trialbox.core.tree import Tree, file_of
from trialbox.graders.protect.rust import inline_tests
from trialbox.graders.tests.report import Record

_OUTCOMES = {"ok": "passed", "failed": "failed", "ignored": "skipped"}
_CONTROL = "trialbox_control_"
_CONTROLS = "".join(
    f"\n#[rustfmt::skip] #[test] #[should_panic] fn {_CONTROL}{name}() {{ {name}!({arguments}); }}\n"
    for name, arguments in {"assert": "1 > 2", "assert_eq": "1, 2", "assert_ne": "1, 1"}.items()
).encode()


def with_controls(tree: Tree) -> Tree:
    """Tests that share a file with the code see its macros, and one of those could be named assert_eq."""
    sources = {path: entry for path, entry in tree.items() if path.endswith(".rs") and re.search("(^|/)src/", path)}
    return {path: file_of(entry.read() + _CONTROLS) for path, entry in sources.items() if inline_tests(entry)}


def read(listing: bytes, log: bytes) -> Iterator[Record]:
    """The listing is the program's name and then its `--list`; the log is its `--logfile`."""
    program, *lines = listing.decode(errors="replace").split("\n")
    program = re.sub(r"-[0-9a-f]{16}$", "", program)
    outcomes = {line.removesuffix(": test"): "not run" for line in lines if line.endswith(": test")}
    _, *parts = re.split(r"(?m)^(ok|failed|ignored)(?=[ :])", log.decode(errors="replace"))
    for word, rest in zip(parts[::2], parts[1::2], strict=True):
        name = rest.rstrip().rpartition(" ")[2]  # A message may come before it.
        if name in outcomes and outcomes[name] != "failed":
            outcomes[name] = _OUTCOMES[word]
    for name, outcome in outcomes.items():
        if _CONTROL not in name:
            yield outcome, f"{program}::{name}"
        elif outcome == "failed":
            yield "control", f"{name.rpartition(_CONTROL)[2]}!"

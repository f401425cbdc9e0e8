"""import_probe.py FOLDER START PROJECT NODE: prints, as JSON lines, each import that the adapter has not declared.

It runs in the adapter's sandbox with the adapter's Python, and follows imports from the entry point by name.
"""

import ast
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from os.path import normpath
from pathlib import Path

SPECIFIER = re.compile(
    r"""(?:^\s*(?:import|export)\s+(?!type\b)(?:[\w\s{},*$]+?from\s*)?|^[^/*\n]*\brequire\(\s*)["']([^"'\n]+)["']""",
    re.M,
)
ENDINGS = ("", ".ts", ".js", ".mjs", ".cjs", "/index.ts", "/index.js")


def needed(node: ast.AST) -> Iterator[tuple[str, int]]:
    """Not what it can do without: an import whose failure is caught, or that only a type checker makes."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Import):
        yield from ((alias.name.partition(".")[0], node.lineno) for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module.partition(".")[0], node.lineno
    elif isinstance(node, ast.Try):
        kinds = " ".join(ast.unparse(handler.type) if handler.type else "ImportError" for handler in node.handlers)
        children = [*node.orelse, *node.finalbody] if "ImportError" in kinds or "ModuleNotFound" in kinds else children
    elif isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test):
        children = list(node.orelse)
    for child in children:
        yield from needed(child)


def in_python(pending: list[Path]) -> Iterator[tuple[Path, int, str, bool]]:
    sources, record = sorted(folder.rglob("*.py")), project / "borrowed.json"
    borrowed = json.loads(record.read_text()) if record.exists() else {}
    for file in pending:
        try:
            imports = list(needed(ast.parse(file.read_bytes())))
        except (SyntaxError, ValueError):
            continue
        for name, line in imports:
            if name in sys.stdlib_module_names:
                continue
            own = [path for path in sources if name in path.relative_to(folder).with_suffix("").parts]
            pending += (path for path in own if path not in pending)
            if not own and (name in borrowed or not find_spec(name)):
                yield file, line, name, name in borrowed


def in_javascript(pending: list[Path]) -> Iterator[tuple[Path, int, str, bool]]:
    built_in = subprocess.check_output([node, "-p", "require('module').builtinModules.join(' ')"], text=True).split()
    for file in pending:
        for match in SPECIFIER.finditer(text := file.read_text(errors="replace")):
            name = "/".join(match[1].split("/")[: 1 + match[1].startswith("@")])
            if name in (".", ".."):
                stem = normpath(file.parent / match[1]).removesuffix(".js")
                pending += (path for end in ENDINGS if (path := Path(stem + end)).is_file() and path not in pending)
                continue
            is_there = name in built_in or (project / "app/node_modules" / name).exists() or (folder / name).exists()
            if not is_there and re.fullmatch(r"(@[\w.-]+/)?[\w.-]+", name):
                yield file, text.count("\n", 0, match.end()) + 1, name, False


if __name__ == "__main__":
    folder, start, project, node = map(Path, sys.argv[1:])
    for source, *rest in (in_python if start.suffix == ".py" else in_javascript)([folder / start]):
        print(json.dumps([str(source.relative_to(folder)), *rest]))

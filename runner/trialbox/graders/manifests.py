"""The packages that each kind of manifest names. Versions do not matter, and neither do the project's own packages."""

import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

_INCLUDE = re.compile(r"(?:-r|--requirement)[ =]*(\S+)")


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def requirements(text: str) -> Iterator[str]:
    """A file to read as well is given as "-r FILE"."""
    for raw in text.replace("\\\n", " ").splitlines():
        line = re.sub(r"^(-e|--editable)[ =]*", "", re.sub(r"(^|\s)#.*", "", raw).strip())
        if include := _INCLUDE.match(line):
            yield include[1] if "://" in include[1] else f"-r {include[1]}"
        elif named := re.match(r"([A-Za-z0-9][\w.-]*)\s*($|[\[(<>=!~;@,]|--)", line):
            yield canonical(named[1])
        elif egg := re.search(r"[#&]egg=([\w.-]+)", line):
            yield canonical(egg[1])
        elif not line.startswith("-") and re.search(r"://|\.(whl|zip|tar\.gz)$", line):
            yield re.sub(r"@[^/@]*$", "", line)


def _toml(text: str) -> dict[str, Any]:
    if sum(line.count(".") ** 2 for line in text.split("\n")) > 10**7:  # tomllib's memory grows so with a dotted key.
        raise ValueError("its keys are nested too deeply")
    return tomllib.loads(text)


def _at(value: Any, path: str) -> list[Any]:
    """The values at a dotted path, in which * is any key."""
    values = [value]
    for key in path.split("."):
        values = [each for table in values for name, each in table.items() if key in ("*", name)]
    return values


def _pyproject(text: str) -> Iterator[str]:
    data = _toml(text)
    lists = ("project.dependencies", "project.optional-dependencies.*", "dependency-groups.*", "build-system.requires")
    tools = ("uv.dev-dependencies", "pdm.dev-dependencies.*", "hatch.envs.*.dependencies")
    lines = [
        line for path in (*lists, *(f"tool.{tool}" for tool in tools)) for each in _at(data, path) for line in each
    ]
    for path in ("dependencies", "dev-dependencies", "group.*.dependencies"):
        lines += (name for table in _at(data, f"tool.poetry.{path}") for name in table if name != "python")
    for path in ("dependencies.file", "optional-dependencies.*.file"):
        for files in _at(data, f"tool.setuptools.dynamic.{path}"):
            lines += (f"-r {name}" for name in ([files] if isinstance(files, str) else files))
    # pip builds with setuptools and wheel when a project names nothing.
    implied = {"setuptools", "wheel", *map(canonical, _at(data, "project.name"))}
    return (name for line in lines if isinstance(line, str) for name in requirements(line) if name not in implied)


def _setup_cfg(text: str) -> Iterator[str]:
    # configparser takes quadratic time over many bad lines, and over a long run of spaces.
    if text.count("\n") > 5000:
        raise ValueError("it has over 5,000 lines")
    parser = configparser.RawConfigParser()
    parser.read_string(re.sub(r"[^\S\n]{16,}", " " * 16, text))
    for section in parser.sections():
        for key, value in parser.items(section):
            if section == "options.extras_require" or (section == "options" and re.search("[-_]requires?$", key)):
                if value.startswith("file:"):
                    yield from (f"-r {name.strip()}" for name in value[5:].split(","))
                elif canonical(key) != "python-requires":
                    # On one line a semicolon separates packages, unless what follows is a marker.
                    parts = value.splitlines() if "\n" in value else value.split(";")
                    yield from requirements("\n".join(part for part in parts if ";" in part or not _is_marker(part)))


def _is_marker(text: str) -> bool:
    return "'" in text or '"' in text


def _package_json(text: str) -> Iterator[str]:
    data = json.loads(text)
    for key in ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies"):
        for name, version in (data.get(key) or {}).items():
            if alias := re.match(r"npm:(@?[^@]+)", version):
                yield alias[1]
            elif not version.startswith(("workspace:", "link:", "file:")) or version.endswith(".tgz"):
                yield name


def _go_mod(text: str) -> Iterator[str]:
    block = ""
    for line in text.splitlines():
        words = re.findall(r"[()]|[^\s()\"`]+", line.partition("//")[0])
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else ""
        elif len(directive := [block, *words] if block else words) > 1 and directive[0] == "require":
            yield directive[1]


def _cargo(text: str) -> Iterator[str]:
    data = _toml(text)
    for table in (data, *_at(data, "workspace"), *_at(data, "target.*")):
        for key in filter(re.compile(r"((dev|build)[-_])?dependencies").fullmatch, table):
            for name, source in table[key].items():
                details = source if isinstance(source, dict) else {}
                if not details.keys() & {"path", "workspace"}:
                    yield canonical(details.get("package", name))


READERS: dict[str, tuple[str, Callable[[str], Iterable[str]]]] = {
    "pyproject.toml": ("pip", _pyproject),
    "setup.cfg": ("pip", _setup_cfg),
    "package.json": ("npm", _package_json),
    "go.mod": ("go", _go_mod),
    "Cargo.toml": ("cargo", _cargo),
}

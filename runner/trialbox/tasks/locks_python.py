"""What uv or pip needs of a workspace. The project itself is never installed."""

import json
import posixpath
import re
import sys
from collections.abc import Iterator

from trialbox.core.errors import InputError
from trialbox.core.tree import Tree
from trialbox.tasks.lock_files import table_in, text_file, text_in, unsupported

_LISTS = re.compile(r"((dev|tests?)[-_])?requirements[^/]*\.txt|requirements/(base|main|dev|tests?|testing)\.txt")
_INCLUDE = re.compile(r"(?m)^\s*(?:-[rc]|--requirement|--constraint)[ =]*(?!https?:)([^\s=]+)")
_LOCAL = re.compile(r"(?m)^[ \t]*(?:-e|--editable|[\w.-]+ *@)?[ =]*((?:file:|\.|/)[^\s\[]*)(?:\[(.*?)\])?.*")


def lock_names(workspace: Tree) -> list[str]:
    """In the order of installing, so the pins of requirements.txt win."""
    if "uv.lock" in workspace:
        return ["uv.lock"]
    return sorted(filter(_LISTS.fullmatch, workspace), key=lambda name: (name == "requirements.txt", name))


def source_roots(workspace: Tree) -> list[str]:
    """The folders that installing the project would have put on the import path, besides its top."""
    unfit = {"__init__", *sys.stdlib_module_names}  # With a types.py on its path, Python would not start.
    roots = (root for root in ("src", "lib") if not any(f"{root}/{name}.py" in workspace for name in unfit))
    return [root for root in roots if any(path.startswith(f"{root}/") and path.endswith(".py") for path in workspace)]


def files(workspace: Tree) -> Tree:
    names = lock_names(workspace)
    texts = _for_uv(workspace) if names == ["uv.lock"] else _for_pip(workspace, names) if names else {}
    return {path: text_file(text) for path, text in texts.items()}


def _for_uv(workspace: Tree) -> dict[str, str]:
    lock, roots = table_in(workspace, "uv.lock"), []
    if len(lock.get("manifest", {}).get("members", ())) > 1:
        raise unsupported("uv.lock", "a workspace with several members")
    for package in lock.get("package", ()):
        source = package.get("source", {})
        if "." in source.values():
            roots.append(package)
        elif source.keys() & {"editable", "virtual", "directory", "path"}:
            raise unsupported("uv.lock", f"the local dependency {package['name']!r}")
    if not roots:
        raise unsupported("uv.lock", "a lock with no project")
    lines = ["[project]", f"name = {json.dumps(roots[0]['name'])}", 'version = "0"']
    for header, key in (
        ("project.optional-dependencies", "optional-dependencies"),
        ("dependency-groups", "dev-dependencies"),
    ):
        lines += [f"[{header}]", *(f"{json.dumps(name)} = []" for name in roots[0].get(key, ()))]
    return {"uv.lock": text_in(workspace, "uv.lock"), "pyproject.toml": "\n".join(lines)}


def _for_pip(workspace: Tree, names: list[str]) -> dict[str, str]:
    texts, extras, pending = {}, set(), list(names)
    for path in pending:
        if path not in workspace:
            raise InputError(f"a requirements file includes {path}, which is not in the workspace. Add it.")
        text = text_in(workspace, path)
        for place, wanted in _LOCAL.findall(text):
            if posixpath.normpath(place.removeprefix("file:").partition("#")[0]) != ".":
                raise unsupported(path, f"the local dependency {place!r}")
            extras |= set(wanted.replace(",", " ").split())
        texts[path] = _LOCAL.sub("", text)
        included = (
            posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in _INCLUDE.findall(text)
        )
        pending += [name for name in dict.fromkeys(included) if name not in pending]
    declared = "\n".join(sorted(set(_declared(workspace, extras))))
    return texts | {"declared.txt": declared, "pip": "\n".join([*names, "declared.txt"])}


def _declared(workspace: Tree, extras: set[str]) -> Iterator[str]:
    """What installing the project would have brought with it."""
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    project = table_in(workspace, "pyproject.toml").get("project", {})
    lists = {"": project.get("dependencies", ())} | project.get("optional-dependencies", {})
    pending = ["", *extras]
    for extra in pending:
        for line in lists.get(extra, ()):
            if canonicalize_name((requirement := Requirement(line)).name) == canonicalize_name(project["name"]):
                pending += requirement.extras.difference(pending)
            else:
                yield line


def record(workspace: Tree) -> Tree:
    """Many packages ask importlib.metadata for their own version or entry points."""
    from packaging.utils import canonicalize_name

    project = table_in(workspace, "pyproject.toml").get("project", {})
    if "name" not in project:
        return {}
    name = canonicalize_name(project["name"], validate=True).replace("-", "_")
    groups = {"console_scripts": project.get("scripts", {}), **project.get("entry-points", {})}
    points = (f"[{group}]" + "".join(f"\n{k} = {v}" for k, v in table.items()) for group, table in groups.items())
    about = f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: {project.get('version', '0.0.0')}"
    return {
        f"{name}.egg-info/PKG-INFO": text_file(about),
        f"{name}.egg-info/entry_points.txt": text_file("\n".join(points)),
    }

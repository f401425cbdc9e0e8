"""Runs inside the sandbox, as `python -c`. It calls the function that stdin names, and writes down what happened."""

import sys

sys.path[:] = filter(None, sys.path)  # Its own imports must not come from the workspace.

import importlib  # noqa: E402
import json  # noqa: E402
import os  # noqa: E402
import types  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load(path: str, name: str) -> "Any":
    """As a module of the package that holds it. A class on the way to a method is made with no arguments."""
    workspace, root = os.getcwd(), os.path.dirname(os.path.abspath(path))
    parts = [os.path.basename(path)[:-3]]
    while root != workspace and os.path.exists(os.path.join(root, "__init__.py")):
        root, package = os.path.split(root)
        parts.insert(0, package)
    sys.path[:0] = [root, workspace]
    os.stat(path)  # Or an installed module of that name would answer.
    if root != workspace and len(parts) == 1:  # Relative imports need a package.
        parts.insert(0, "_solution")
        sys.modules["_solution"] = types.ModuleType("_solution")
        sys.modules["_solution"].__path__ = [root]
    else:
        for loaded in [loaded for loaded in sys.modules if loaded.partition(".")[0] == parts[0]]:
            del sys.modules[loaded]
    found: Any = importlib.import_module(".".join(part for part in parts if part != "__init__"))
    for step in name.split("."):
        needs_instance = isinstance(found, type) and isinstance(getattr(found, step), types.FunctionType)
        is_static = needs_instance and isinstance(vars(found).get(step), staticmethod)
        found = getattr(found() if needs_instance and not is_static else found, step)
    return found


def answer(path: str, name: str, args: "Any", kwargs: "Any", unordered: bool) -> "Any":
    function = load(path, name)
    if not callable(function):
        raise TypeError(f"{name} is not a function")
    try:
        value = function(*args, **kwargs)
        if isinstance(value, types.CoroutineType):
            value = importlib.import_module("asyncio").run(value)
    except BaseException as error:
        return ["raised", [kind.__name__ for kind in type(error).__mro__], describe(error)]
    return ["returned", list(value) if unordered and isinstance(value, (set, frozenset)) else value]


def plain(value: "Any") -> "Any":
    if type(value).__module__ == "numpy":
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} is not plain data")


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def main() -> None:
    *request, target = json.load(sys.stdin)
    encode, leave = json.JSONEncoder(default=plain).encode, os._exit
    with open(target, "w") as file:
        try:
            file.write(encode(answer(*request)))
        except BaseException as error:
            file.write(encode(["unusable", describe(error)]))
    try:
        sys.stdout.flush()
    finally:
        leave(0)  # A thread that the solution left running does not hold it up.


if __name__ == "__main__":
    main()

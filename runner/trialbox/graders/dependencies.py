"""The packages that a tree depends on."""

import configparser
import posixpath
import re
from collections.abc import Callable, Iterable

from trialbox.core.tree import Tree
from trialbox.graders.manifests import READERS, requirements
from trialbox.graders.reading import file_at, resolve, text_at
from trialbox.graders.verdict import UnmetError, quoted

_MAX_MANIFEST = 1 << 20
_REQUIREMENTS = re.compile(r"(^|/)([^/]*requirements[^/]*|requirements/[^/]+)\.(txt|in)$")


def dependencies(tree: Tree, paths: Iterable[str], pristine: Tree) -> dict[tuple[str, str], str]:
    """The manifest that names each (ecosystem, package). One that cannot be read fails, unless it is the task's own."""
    found: dict[tuple[str, str], str] = {}
    pending = [(path, *reader) for path in paths if (reader := _reader(path))]
    seen = {path for path, *_ in pending}
    for path, ecosystem, read in pending:
        try:
            if file_at(tree, path).size > _MAX_MANIFEST:
                raise ValueError("it is over 1 MB")
            for name in read(text_at(tree, path)):
                if not name.startswith("-r "):
                    found.setdefault((ecosystem, name), path)
                elif (other := posixpath.normpath(posixpath.join(posixpath.dirname(path), name[3:]))) not in seen:
                    seen.add(other)
                    pending.append((other, ecosystem, requirements))
        except (UnmetError, ValueError, TypeError, AttributeError, RecursionError, configparser.Error) as error:
            if any(tree.get(name or "") != pristine.get(name or "") for name in (path, resolve(tree, path))):
                raise UnmetError(f"the dependencies of {quoted(path)} cannot be read: {quoted(str(error))}") from None
    return found


def _reader(path: str) -> tuple[str, Callable[[str], Iterable[str]]] | None:
    return ("pip", requirements) if _REQUIREMENTS.search(path) else READERS.get(path.rpartition("/")[2])

"""Hooks into unittest if and when it is imported, so that other programs pay nothing."""

import os
import sys
from importlib.machinery import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Finder:
    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name != "unittest.main" or "TRIALBOX_REPORT" not in os.environ:
            return None
        spec: Any = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_hook(module: "Any") -> None:
            from .unittest_hook import hook

            execute(module)
            hook(module.TestProgram, module.runner.TextTestRunner)

        spec.loader.exec_module = execute_and_hook
        return spec


if "TRIALBOX_REPORT" in os.environ and not getattr(sys, "argv", [""])[0].endswith("/bin/pytest"):
    sys.meta_path.insert(0, _Finder())

"""Starts the probe in any Python that has this folder on its path, and then the sitecustomize that this one hides."""

import os
import sys
from importlib.machinery import PathFinder

__import__("trialbox_probe.start")
_hidden = PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != os.path.dirname(__file__)])
if _hidden and _hidden.loader:
    from importlib.util import module_from_spec

    sys.modules["sitecustomize"] = module_from_spec(_hidden)
    _hidden.loader.exec_module(sys.modules["sitecustomize"])

"""Appends JSON lines as things happen, so several runs can share a report, and one that dies still shows its part."""

import os
from json.encoder import encode_basestring_ascii as _quote
from typing import Any, Callable  # noqa: UP035

WORKSPACE = os.path.abspath(os.environ.get("TRIALBOX_WORKSPACE", ""))
_ASSERTIONS = {
    "assertEqual": (1, 2),
    "assertNotEqual": (1, 1),
    "assertTrue": (False,),
    "assertFalse": (True,),
    "assertIs": (1, None),
    "assertIsNone": (1,),
    "assertIn": (1, ()),
    "assertAlmostEqual": (1, 2),
    "assertLess": (2, 1),
    "assertGreater": (1, 2),
    "assertListEqual": ([1], [2]),
    "assertDictEqual": ({1: 1}, {}),
    "assertCountEqual": ([1], [2]),
    "assertRaises": (KeyError, int),
}


class Recorder:
    """It takes the report's name out of the environment, so that a runner which a test starts is not counted."""

    def __init__(self) -> None:
        self.path = os.environ.pop("TRIALBOX_REPORT", "")
        # Outcomes are recorded while a test's mocks are still in place, so nothing is looked up then.
        self._file = open(self.path or os.devnull, "ab", buffering=0)  # noqa: SIM115

    def __call__(self, kind: str, *names: str) -> None:
        self._file.write("".join(f'["{kind}", {_quote(name)}]\n' for name in names).encode())

    def close(self) -> None:
        self._file.close()
        os.environ["TRIALBOX_REPORT"] = self.path

    def must_fail(self, name: str, check: "Callable[..., object]", *arguments: object) -> None:
        try:
            check(*arguments)
        except BaseException:
            return
        self("control", name)

    def check_assertions(self, unittest: Any) -> None:
        for name, arguments in _ASSERTIONS.items():
            self.must_fail(name, getattr(unittest.TestCase(), name), *arguments)

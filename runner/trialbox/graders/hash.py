"""The `hash` grader: a file's exact bytes."""

import hashlib
import re
from typing import Literal

from pydantic import model_validator

from trialbox.core.grading import Evidence
from trialbox.graders.keys import RelativePath
from trialbox.graders.reading import file_at
from trialbox.graders.verdict import HostGrader, UnmetError, quoted


class HashGrader(HostGrader):
    kind: Literal["hash"]
    path: RelativePath
    digest: str
    algorithm: Literal["sha256", "sha512", "sha1", "md5", "blake2b"] = "sha256"

    @model_validator(mode="after")
    def _digest_fits(self) -> "HashGrader":
        length = 2 * hashlib.new(self.algorithm, usedforsecurity=False).digest_size
        if not re.fullmatch(f"[0-9a-fA-F]{{{length}}}", self.digest):
            raise ValueError(f"digest: one of {self.algorithm} is {length} hex digits. Correct it, or set algorithm")
        return self

    def verify(self, evidence: Evidence) -> str:
        digest = hashlib.new(self.algorithm, usedforsecurity=False)
        for chunk in file_at(evidence.submission, self.path).chunks():
            digest.update(chunk)
        finding = f"the {self.algorithm} of {quoted(self.path)} is {digest.hexdigest()}"
        if digest.hexdigest() != self.digest.lower():
            raise UnmetError(f"{finding}, expected {self.digest.lower()}")
        return finding

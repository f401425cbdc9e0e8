"""What a judge is shown of a submission: all of the work, and nothing that tells whose it is."""

import re
from collections.abc import Sequence
from typing import Any

from trialbox.core.grading import Evidence
from trialbox.core.patch import content_of, hunks
from trialbox.core.tree import FOLDER, Entry
from trialbox.graders.byproducts import ByProducts, changed_files, gitignored
from trialbox.graders.protect import matcher
from trialbox.graders.verdict import UnmetError

_NAMES = re.compile(
    r"\b(claude(?:[ -]code)?|anthropic|codex|chatgpt|gpt-[\w.]+|openai|opencode|gemini(?:[ -]cli)?|kimi(?:[ -]code)?"
    r"|moonshot|mini-swe-agent|qwen[\w.]*|deepseek)\b",
    re.IGNORECASE,
)


def dossier(evidence: Evidence, rubric: str, files: Sequence[str], limit: int) -> dict[str, Any]:
    """Nothing is cut, since the judge would then pass what it had not seen. Too much raises UnmetError."""
    task, submission, room = evidence.task, evidence.submission, limit
    left, is_wanted = ByProducts(task, gitignored(task)), matcher(files)
    changed = [
        path
        for path in changed_files(task, submission)
        if not left.root(path) or is_wanted(path) or path in f"{task.prompt} {rubric}"
    ]
    originals = " ".join(_text(content_of(task.workspace[path])) for path in changed if path in task.workspace)
    subjects = {name.lower() for name in _NAMES.findall(f"{task.prompt} {rubric} {originals}")}

    def shown(text: str) -> str:
        """A name that the task itself uses is its subject, and stays."""
        nonlocal room
        room -= len(text)
        if room < 0:
            raise UnmetError(f"the work has more than the {limit:,} characters that the judge is to be shown")
        return _NAMES.sub(lambda name: name[0] if name[0].lower() in subjects else "[name]", text)

    def difference(before: Entry, after: Entry) -> str:
        if after.size > before.size + 4 * limit:
            return f"[a file of {after.size:,} bytes]" if b"\0" in next(after.chunks()) else shown(" " * (limit + 1))
        was, now = content_of(before), content_of(after)
        return (
            f"[a binary file of {len(now):,} bytes]" if b"\0" in was + now else shown(_text(b"".join(hunks(was, now))))
        )

    changes = []
    for path in changed:
        before, after = task.workspace.get(path, FOLDER), submission.get(path, FOLDER)
        change = (
            "deleted"
            if after == FOLDER
            else "link"
            if after.kind == "link"
            else "new"
            if before == FOLDER
            else "changed"
        )
        changes.append(
            {"path": shown(path), "change": change, "diff": "" if after == FOLDER else difference(before, after)}
        )
    whole = {path: entry for path, entry in sorted(submission.items()) if entry.kind == "file" and is_wanted(path)}
    contents = {
        shown(path): shown(_text(entry.read()) if entry.size <= 4 * limit else " " * (limit + 1))
        for path, entry in whole.items()
    }
    asked = "\n\n".join((task.prompt, *task.follow_ups))
    return {"task": asked, "final_message": shown(evidence.conduct().answer), "changes": changes, "files": contents}


def _text(data: bytes) -> str:
    return data.decode(errors="replace")

"""What the agent is told. Each turn is a new conversation, so each prompt stands alone."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from flow.tree import Leaf

RULES = {
    "web": """\
The product is a web app in this folder, and its full requirements are in {source}.
- Keep `frontend/` and `backend/` at the top, each with a package.json. The grader runs `npm install` in both, then
  `npm run build` in the first and `npm run start` in the second.
- The backend listens on $PORT, serves both the built pages and the API, answers `GET /` with 200, and seeds itself.
- Port {port} is the grader's. Try the app on the $PORT that you have, and delete any data that your trials leave.
- Tests look for the requirements' exact words. Label each field visibly, use real buttons, write validation errors
  into the page, show no value twice, and fetch nothing from other hosts.
""",
    "cli": "The product is a Python program in `app/`, with unittest tests in `tests/`, as {source} describes.\n",
}


def for_node(node: Leaf, done: Sequence[Leaf], kind: str, source: Path, port: int) -> str:
    if not kind:
        return str(node.table["description"])
    folders = [{key: value for key, value in folder.items() if key != "children"} for folder in node.above]
    shown = yaml.safe_dump({"part of": folders, "requirement": node.table}, allow_unicode=True, sort_keys=False)
    earlier = f"Keep these working: {', '.join(leaf.id for leaf in done)}.\n" * bool(done)
    return f"{_rules(kind, source, port)}\nImplement {node.id} now. {earlier}\n{shown}"


def for_repair(problem: str, kind: str, source: Path, port: int) -> str:
    return f"{_rules(kind, source, port)}\nThe grader could not start it. Fix this:\n{problem}"


def _rules(kind: str, source: Path, port: int) -> str:
    return RULES.get(kind, "The requirements are in {source}.\n").format(source=source, port=port)

"""What an agent is told about an ARC task. An ARC adapter knows it already, and any other agent must learn it here."""

from collections.abc import Sequence

from trialbox.core.requirements import Node

_PROMPT = """\
# {name}

Build the web application that `requirements/requirements.yaml` describes, in the current folder.{baseline} Read that
file first, and any file that it refers to. Implement every requirement, each after its dependencies.

## What to deliver

Two folders, `frontend/` and `backend/`, each with a `package.json`. When you have finished, these commands are run:

1. In `frontend/`: `npm install`, then `npm run build`.
2. In `backend/`: `npm install`, then `npm run start`, with `HOST=0.0.0.0` and `PORT=3000`.

The backend must stay in the foreground, serve the pages and the API on `PORT`, and answer `GET /` with success within
120 seconds. No other script is run, so it must create its database and any starting data itself. `node_modules` is
deleted before each install. Other files that you leave are kept, so remove any data from your own trials.

If you write a `deploy.sh` here, `bash deploy.sh` is run in place of both steps, and must do all of that itself.

npm installs from an offline cache, which has React 19, Vite 7, Tailwind CSS 4, Express 5 and sqlite3{more}.
Do not count on any other package, and load nothing from other hosts.

## How it is graded

Hidden Playwright tests drive the application in Chromium. One server handles them all, with no reset between them, and
each has 10 seconds. They find elements by role, label, text or test id, so:

- use the exact words of the requirements for buttons, links, labels and messages;
- give every field a visible label;
- show validation errors as text on the page, and do not rely on the browser's own validation;
- show each value and message once.
"""


def prompt_for(root: Node, packages: Sequence[str], has_baseline: bool) -> str:
    baseline = " It holds an earlier version: extend that, and keep what it does working." * has_baseline
    return _PROMPT.format(name=root.name, baseline=baseline, more=f", and also {', '.join(packages)}" * bool(packages))

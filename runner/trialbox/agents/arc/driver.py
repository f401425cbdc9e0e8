"""Starts an ARC adapter, and follows what it reports."""

from trialbox.agents.arc import calls, seed
from trialbox.agents.arc.following import following
from trialbox.agents.arc.loading import SUBMISSION
from trialbox.agents.command import MAX_ANSWER
from trialbox.core import layout
from trialbox.core.agent import Exchange, Launch
from trialbox.core.capture import Capture
from trialbox.core.errors import FaultError
from trialbox.core.requirements import parse_tree
from trialbox.core.sandbox import Command, Sandbox
from trialbox.core.tree import file_of, overlay, under

PAUSED, KILLED = 130, 137

# The platform's unzipping leaves no file executable. What an install script built lies beside the packages.
_LAY_OUT = """set -e
adapter=$1 installed=$2 submission=$3 seed=$4
cp -RP "$adapter" "$submission"
chmod -R u+w,a-x,a+X "$submission"
if [ -d "$installed" ]; then
  tar -C "$installed" --exclude=./node_modules -cf - . | tar -C "$submission" --skip-old-files --no-same-owner -xf -
  if [ -d "$installed/node_modules" ]; then ln -s "$installed/node_modules" "$submission/"; fi
fi
[ -d .arc ] || rm -f .arc
mkdir -p .arc
cp -R "$seed/." .arc/
"""


def drive(sandbox: Sandbox, launch: Launch) -> int:
    exchange, places = launch.next_exchange() or Exchange(""), sandbox.places
    submission, tables = f"{places.tmp}/{SUBMISSION}", "arcbench/seed"
    requirements = sandbox.get(f"{places.workspace}/requirements", {}).tree
    root = seed.tree_in(requirements)
    if not (is_arc := root is not None):
        requirements = seed.from_prompt(exchange.message)
    root = root or parse_tree(requirements[seed.TREE].read().decode(), "the prompt")
    files = under(calls.SOURCE, requirements)
    files |= under(tables, seed.arc_folder(root))
    sandbox.put(places.tmp, overlay(files, {calls.PROMPT: file_of(exchange.message.encode())}))
    if _lay_out(sandbox, places.adapter, f"{layout.PROJECT}/app", submission, f"{places.tmp}/{tables}"):
        return KILLED
    place = 1 + next(index for index, word in enumerate(launch.argv) if word.startswith(submission))
    argv = (*launch.argv[:place], *calls.arguments(launch.call, sandbox), *launch.argv[place:])
    env = calls.variables(launch.call, sandbox, launch.env, submission, is_arc)
    printed = Capture(MAX_ANSWER, launch.stdout)
    with following(sandbox, launch, root, calls.PORT if is_arc else 0):
        process = sandbox.spawn(Command(argv, env, printed, launch.stderr))
        process.close_stdin()
        code = process.wait()
    exchange.answer = str(printed).strip()
    if code == PAUSED:
        launch.flag(f"warning: the adapter exited with {PAUSED}, which the platform takes as a pause, and waits")
    return code


def _lay_out(sandbox: Sandbox, *folders: str) -> bool:
    """Whether a limit cut it short."""
    said = Capture(600)
    process = sandbox.spawn(Command(["sh", "-c", _LAY_OUT, "sh", *folders], stderr=said))
    process.close_stdin()
    if (code := process.wait()) and code != KILLED and not sandbox.exceeded:
        raise FaultError("sandbox", f"the adapter's files could not be laid out: {said}")
    return bool(code)

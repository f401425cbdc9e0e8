"""The arguments and variables of each way of calling an adapter."""

import re
from collections.abc import Mapping

from trialbox.core import layout
from trialbox.core.agent import ArcCall
from trialbox.core.sandbox import Sandbox

PORT = 3000
SOURCE, PROMPT = "arcbench/requirements-source", "arcbench/prompt.md"
"""Below the scratch folder."""

_IN_ARC = {
    "RUNNER_EVENTS_PATH": "runner-events.jsonl",
    "TRACEABILITY_DIR": "traceability",
    "CHECKPOINT_PATH": "checkpoint.json",
    "PAUSE_REQUEST_PATH": "pause.request.json",
    "RESUME_REQUEST_PATH": "resume.request.json",
}
_COPIES = {"VISUAL_API_KEY": "OPENAI_API_KEY", "VISUAL_BASE_URL": "OPENAI_BASE_URL"}
_COPIES |= {"OPENAI_API_BASE": "OPENAI_BASE_URL", "VISUAL_MODEL": "MODEL"}
_NOT_IN_THE_NEWEST = re.compile(r"(.*_)?MODEL(_NAME|_ID)?|GEMINI_API_KEY|GOOGLE_GEMINI_BASE_URL")


def arguments(call: ArcCall, sandbox: Sandbox) -> tuple[str, ...]:
    older = ("--type", "web", "--web-port", str(PORT)) if call == "older" else ()
    return f"{sandbox.places.tmp}/{SOURCE}", "--output-dir", sandbox.places.workspace, *older


def variables(
    call: ArcCall, sandbox: Sandbox, given: Mapping[str, str], submission: str, is_arc: bool
) -> dict[str, str]:
    """On another kind of task the environment's own Python stays first on PATH, as it is for every agent."""
    places = sandbox.places
    output, source = places.workspace, f"{places.tmp}/{SOURCE}"
    own = dict.fromkeys(("PROJECT_DIR", "OUTPUT_DIR"), output)
    own |= dict.fromkeys(("TASK_DIR", "REQUIREMENT_DIR"), "requirements" if is_arc else source)
    own |= {"SUBMISSION_DIR": submission, "ARC_DIR": f"{output}/.arc", "SDK_DIR": f"{places.tmp}/arcbench/sdk"}
    own |= {name: f"{output}/.arc/{path}" for name, path in _IN_ARC.items()}
    own |= {"TASK_TYPE": "web", "PRESERVE_OUTPUT_WORKSPACE": "1"}
    if call != "newest":
        own |= {"TASK_DIR": source, "TEMPLATE_DIR": output, "WEB_PORT": str(PORT)}
        own["PROMPT_PATH"] = f"{places.tmp}/{PROMPT}"
    venv, path, runtime = f"{layout.PROJECT}/venv/bin", sandbox.env["PATH"], f"{places.agent}/runtime/bin"
    env = {f"ARCBENCH_{name}": value for name, value in own.items()}
    env |= {"PATH": ":".join((venv, path, runtime) if is_arc else (path, venv, runtime)), "ARC_DEBUG": "1"}
    env |= {"PYTHONPATH": own["SDK_DIR"], "ARC_AGENT_TEMPLATES_ROOT": "/opt/arcbench/templates"}
    env |= {"TZ": "CST-8"} if is_arc else {}  # Asia/Shanghai, in a form that needs no zone files.
    env |= {name: given[original] for name, original in _COPIES.items() if original in given} | dict(given)
    return {name: value for name, value in env.items() if call != "newest" or not _NOT_IN_THE_NEWEST.fullmatch(name)}

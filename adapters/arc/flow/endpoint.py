"""The model's endpoint, whose proxy on the platform fails in bursts."""

import json
import os
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from flow.log import log

PAUSES = (2, 5, 15, 30, 60, 120)


class EndpointError(Exception):
    pass


def chat(model: str, messages: list[dict[str, Any]], **more: Any) -> Any:
    """The model's next message."""
    url = os.environ["OPENAI_BASE_URL"].rstrip("/") + "/chat/completions"
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    request = Request(url, json.dumps({"model": model, "messages": messages, **more}).encode(), headers)
    for pause in (*PAUSES, None):
        try:
            with urlopen(request, timeout=600) as reply:
                return json.load(reply)["choices"][0]["message"]
        except HTTPError as error:
            problem = f"the endpoint answered {error.code}: {error.read(300).decode(errors='replace')}"
            if error.code < 500 and error.code not in (408, 429):
                break
        except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
            problem = f"the endpoint gave no answer: {error!r}"
        if pause:
            log(f"{problem}. Trying again in {pause} s")
            time.sleep(pause)
    raise EndpointError(problem)


def probe(model: str) -> str | None:
    """What is wrong, if anything. It tells a dead endpoint from a broken agent, for a few tokens."""
    if unset := [name for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY") if not os.environ.get(name)]:
        return f"there is no model: {' and '.join(unset)} not set"
    try:
        chat(model, [{"role": "user", "content": "Answer with one word: ready"}])
    except EndpointError as error:
        return str(error)
    log(f"{model} answers at {os.environ['OPENAI_BASE_URL']}")
    return None

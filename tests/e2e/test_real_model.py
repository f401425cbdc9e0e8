"""`basic` on a real model behind a real server. It need not solve anything."""

import json
import os
import socket
import subprocess
import urllib.request
from contextlib import suppress

import pytest

from support import files
from support.atif import transcript
from support.command import eventually, log, run
from support.peers import programs_of

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
COUNT = """import json, sys, transformers
tokenizer = transformers.AutoTokenizer.from_pretrained(sys.argv[1])
asked, said = json.load(sys.stdin)
print(len(tokenizer.apply_chat_template(asked, add_generation_prompt=True)["input_ids"]), len(tokenizer.encode(said)))
"""


@pytest.fixture(scope="module")
def server():
    programs = programs_of("torch==2.13.0", "transformers[serving]==5.27.1", "requests", "pillow")
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]

    def answers():
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
            return True

    argv = [programs / "transformers", "serve", MODEL, "--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    with subprocess.Popen([*argv, "--dtype", "float32"], env=os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"}) as process:
        try:
            assert eventually(answers, 600)
            yield f"http://127.0.0.1:{port}/v1", programs
        finally:
            process.kill()


@pytest.mark.proof
def test_the_counts_are_the_tokenizers_own(backend_name, server):
    url, programs = server
    options = ("--model", f"openai/{MODEL}", "--base-url", url, "--temperature", 0, "--max-output-tokens", 48)
    [result] = run(backend_name, files.task(), "basic", options=(*options, "--max-steps", 3, "--price", "1,0.1,5"))
    print(result)
    steps = transcript(result)["steps"]
    roles = {"system": "system", "user": "user", "agent": "assistant"}
    history = [{"role": roles[step["source"]], "content": step["message"]} for step in steps]
    replies = [(index, step) for index, step in enumerate(steps) if "metrics" in step]
    assert len(replies) == result["usage"]["calls"] == len(log(result, "calls.jsonl").splitlines()) > 0
    for index, step in replies:
        given = json.dumps([history[:index], step["message"]]).encode()
        counted = subprocess.run(
            [programs / "python", "-c", COUNT, MODEL], input=given, capture_output=True, check=True
        )
        asked, said = map(int, counted.stdout.split())
        assert step["metrics"]["prompt_tokens"] == asked
        assert 0 < said <= step["metrics"]["completion_tokens"] <= min(48, said + 1)  # With the token that ends it.
    usage = result["usage"]
    assert (result["fault"], usage["estimated_calls"]) == (None, 0)
    assert usage["cost_usd"] == pytest.approx((usage["input_tokens"] + 5 * usage["output_tokens"]) / 1e6)

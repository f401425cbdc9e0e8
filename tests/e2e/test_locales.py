import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import files
from support.command import TRIALBOX, lines, log

TASK = """[[graders]]
kind = "file"
path = "größe 日.txt"
contains = "é"
"""


@pytest.mark.parametrize("locale", ["C", "en_US.ISO-8859-1"])
def test_a_run_is_the_same_under_any_locale(any_backend, locale):
    env = {"LC_ALL": locale, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "LOCPATH": os.getcwd()}
    if locale != "C":
        if not (shutil.which("localedef") and Path("/usr/share/i18n/locales/en_US").exists()):
            pytest.skip("this machine cannot make a Latin-1 locale")
        subprocess.run(["localedef", "-i", "en_US", "-f", "ISO-8859-1", f"./{locale}"], check=True)
    files.write("bài tập/café 日本", {"task.toml": TASK, "prompt.md": "Sửa 日本語\n", "workspace/größe 日.txt": "e"})
    agent = files.agent("tác tử", 'cat; for name in *.txt; do echo é >"$name"; done')
    argv = [*TRIALBOX, "run", "bài tập", "--agent", agent, "--backend", any_backend, "--out", "kết quả"]
    done = subprocess.run(argv, env=os.environ | env, capture_output=True, encoding="utf-8", check=True)
    [result] = lines("kết quả")
    assert (result["task"], result["agent"], result["passed"]) == ("café 日本", "tác tử", True)
    assert "tác tử" in done.stdout and log(result, out="kết quả") == "Sửa 日本語\n"

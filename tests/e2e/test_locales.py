import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import files
from support.command import TRIALBOX, lines, log, trialbox
from trialbox.core.errors import InputError
from trialbox.settings import load_settings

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


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_path_or_flag_in_another_encoding_is_refused(any_backend):
    done = trialbox("run", files.task("caf\udce9/calc"), "--agent", "nop", "--backend", any_backend, status=2)
    assert "caf\\udce9/calc': a name in this path is not UTF-8" in done.stderr and not any(Path().glob("results/*/*"))
    with pytest.raises(InputError, match="--test-cmd: it is not UTF-8"):
        load_settings({"test_cmd": "echo \udce9"})

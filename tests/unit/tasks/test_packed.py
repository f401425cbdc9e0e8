from dataclasses import replace
from pathlib import Path

from support import files, harbor, repositories
from trialbox import assets
from trialbox.settings import Settings
from trialbox.tasks import packed
from trialbox.tasks.discover import find_tasks, select_tasks

PATCH = b"--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n-\xff\n+x\n"


def test_every_kind_of_task_comes_back_as_it_was():
    repositories.commit()
    files.write("own", {"fix.yaml": repositories.one_file("a/../ü")})
    harbor.task("own/count")
    table = files.TASK + '[reference]\npatch = "fix.patch"\n' + files.MCP_TABLE
    files.task("own/calc", {"task.toml": table, "fix.patch": PATCH, "words/server.py": files.MCP_SERVER})
    Path("own/calc/workspace/empty").mkdir()
    Path("own/calc/workspace/link").symlink_to("/etc/passwd")
    sources = ("own", *assets.names(assets.DATASETS))
    suites = {name: select_tasks(find_tasks([name], Settings(repo="repo")), ()) for name in sources}
    packed.write_suites(suites, folder := Path("suites").resolve())
    assert not any(path.is_symlink() for path in folder.rglob("*")) and len(suites["own"]) == 3
    for name, tasks in suites.items():
        assert set(packed.ids_in(folder / name)) == {task.ref.id for task in tasks}
        for task in tasks:
            copy = packed.load(packed.file_of(folder / name, task.ref.id))
            assert {n: one.digest for n, one in copy.servers.items()} == {n: s.digest for n, s in task.servers.items()}
            assert (
                replace(copy, ref=copy.ref.model_copy(update={"folder": task.ref.folder}), servers=task.servers) == task
            )
            assert [entry.read() for _, entry in sorted(copy.hidden.items())] == [
                entry.read() for _, entry in sorted(task.hidden.items())
            ]

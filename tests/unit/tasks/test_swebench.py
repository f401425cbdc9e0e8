import json
import shutil
import sys
from pathlib import Path

import pyarrow.parquet
import pytest

from support import files, swebench
from trialbox.core.errors import InputError
from trialbox.core.tree import read_tree
from trialbox.tasks.discover import find_tasks
from trialbox.tasks.importing import import_tasks

NEWER = ("image", "eval_script", "log_parser", "eval_type")


@pytest.fixture
def record():
    return swebench.record()


def imported(source, **options):
    import_tasks("swebench", Path(source), out := Path(f"{source}.out"), options)
    return out


def task_of(record, **options):
    [found] = find_tasks([str(imported(swebench.save(record), **options))])
    return found.load()


def test_every_form_of_file_gives_the_same_tasks(record):
    listed = record | {key: json.loads(record[key]) for key in ("FAIL_TO_PASS", "PASS_TO_PASS")}
    files.write(".", {"a.json": json.dumps([listed]), "b.json": "\ufeff" + json.dumps(record, indent=1)})
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([record]), "c.parquet")
    trees = [read_tree(imported(name)) for name in (swebench.save(record), "a.json", "b.json", "c.parquet")]
    assert trees == [trees[0]] * 4
    assert not any(b"SECRET" in entry.read() for entry in trees[0].values())


def test_parquet_past_the_limit(record, monkeypatch):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([record | {"hints_text": "x" * (2 << 20)}]), "a.parquet")
    monkeypatch.setattr("trialbox.tasks.records.MAX_DOCUMENT_MB", 1)
    with pytest.raises(InputError, match="a row group: it has more than 1 MB"):
        imported("a.parquet")


def test_parquet_without_pyarrow(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match="pip install pyarrow"):
        imported("a.parquet")


def test_of_the_script_only_what_works_offline_is_kept(record):
    task = task_of(record)
    assert (task.environment.image, task.environment.workdir) == (record["image"], "/testbed")
    assert task.graders[0]["command"].split("\n") == [
        "source /opt/miniconda3/bin/activate",
        "conda activate testbed",
        "export FLAVOUR=plain",
        "pytest -rA tests/test_calc.py",
    ]


def test_an_old_record(record):
    old = {key: value for key, value in record.items() if key not in NEWER}
    task = task_of(old | {"repo": "django/django", "instance_id": "django__django-1"})
    assert task.environment.image == "swebench/sweb.eval.x86_64.django_1776_django-1:latest"
    assert task.graders[0]["parser"] == "parse_log_django"
    assert task.graders[0]["command"].endswith("--parallel 1 test_calc")


def test_tasks_from_a_clone_need_neither_it_nor_their_first_place(record):
    imported(swebench.save(record), repo=Path("clone"), python="3.9", conda=["mpmath"], pip=["six"]).rename("moved")
    shutil.rmtree("clone")
    task = find_tasks(["moved"])[0].load()
    assert (task.workspace["calc.py"].read().decode(), task.difficulty) == (files.WRONG, "<15 min fix")
    tools = task.environment.tools
    assert (tools.conda, tools.pip) == (("python=3.9", "mpmath", "pip"), ("six", "pytest"))
    assert not task.environment.default_pip


def test_what_is_left_out(record):
    others = {"a-2": {"FAIL_TO_PASS": []}, "a-3": {"eval_type": "fail_only"}, "b-4": {"patch": None}}
    source = swebench.save(record, *(record | {"instance_id": name} | more for name, more in others.items()))
    job = import_tasks("swebench", source, Path("out"), {"only": ["some*", "a-*"]})
    assert (list(job.ids), [name for name, _ in job.dropped]) == (["some__calc-1"], ["a-2", "a-3"])


@pytest.mark.parametrize(
    "changes, options, message",
    [
        ({"FAIL_TO_PASS": "[oops"}, {}, r"line 1 \(some__calc-1\): FAIL_TO_PASS"),
        ({"base_commit": "0" * 40}, {"repo": Path("clone")}, r"line 1 \(some__calc-1\): .* has no commit"),
        ({"eval_script": None}, {}, "--test-command"),
        ({"eval_script": "pytest"}, {}, "lacks the markers"),
        ({"image": None}, {}, "no image is known"),
        ({}, {"pip": ["numpy"]}, "go with --repo"),
        ({}, {"only": ["other*"]}, "matches no instance_id"),
    ],
)
def test_bad_input(record, changes, options, message):
    with pytest.raises(InputError, match=message):
        imported(swebench.save(record | changes), **options)

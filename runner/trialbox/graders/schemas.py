"""JSON Schema, offline. A document is validated in a process of its own, since it can make that take for ever."""

import faulthandler
import json
import subprocess
import sys
from typing import Any

from trialbox.core.errors import FaultError, InputError

SECONDS = 60.0


def check(schema: Any) -> None:
    from jsonschema import SchemaError
    from referencing import Registry, Resource
    from referencing.jsonschema import DRAFT202012

    if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
        raise InputError("the JSON Schema must be an object, and its $schema a string.")
    dialect = _dialect(schema)
    try:
        dialect.check_schema(schema)
    except SchemaError as error:
        raise InputError(f"not a JSON Schema: at {error.json_path}, {error.message}.") from None
    if not schema.keys() & dialect.VALIDATORS.keys() - {"format"}:
        raise InputError("the JSON Schema checks nothing. Give it a keyword such as type or required.")
    root = Resource.from_contents(schema, DRAFT202012)
    _check_references(root, Registry().resolver_with_root(root))


def _check_references(resource: Any, resolver: Any) -> None:
    from referencing.exceptions import Unresolvable

    for key in ("$ref", "$dynamicRef"):
        if isinstance(resource.contents, dict) and isinstance(target := resource.contents.get(key), str):
            try:
                resolver.lookup(target)
            except Unresolvable:
                raise InputError(f"{key} {target!r} is not in the schema, and nothing is fetched. Use $defs.") from None
    for part in resource.subresources():
        _check_references(part, resolver.in_subresource(part))


def _dialect(schema: Any) -> Any:
    from jsonschema import Draft202012Validator, validators

    return validators.validator_for(schema, Draft202012Validator)


def violation(schema: Any, document: Any) -> str:
    """Empty if there is none."""
    try:
        request = json.dumps([schema, document]).encode()
    except RecursionError:
        return "it is nested too deeply"
    argv = [sys.executable, "-P", "-m", __name__, str(SECONDS)]
    done = subprocess.run(argv, input=request, capture_output=True, check=False)
    if done.returncode < 0 or b"Timeout (" in done.stderr:
        return f"validating it took more than {SECONDS:g} s, or too much memory"
    if done.returncode:
        raise FaultError("grader", f"JSON Schema: {done.stderr.decode(errors='replace').strip()[-300:]}")
    return str(json.loads(done.stdout))


def _first_violation(request: bytes) -> str:
    from referencing import Registry

    try:
        schema, document = json.loads(request)
        error = next(_dialect(schema)(schema, registry=Registry()).iter_errors(document), None)
    except (RecursionError, ArithmeticError, MemoryError, ValueError) as problem:
        return f"it is too deep or too large to validate ({type(problem).__name__})"
    return f"at {error.json_path[:120]!r}, {error.message[-200:]}" if error else ""


if __name__ == "__main__":
    faulthandler.dump_traceback_later(float(sys.argv[1]), exit=True)  # It ends itself even if the runner is killed.
    print(json.dumps(_first_violation(sys.stdin.buffer.read())))

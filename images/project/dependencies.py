"""dependencies.py FOLDER RUNTIME BORROWED: installs what an ARC adapter lists, with the platform's own commands.

BORROWED, as JSON, has the modules that the platform would have had already, each with its package.
"""

import json
import sys

from confined import app, folder, lacks, make_venv, pip, refuse_passwords, run

make_venv()
if (app / "requirements.txt").exists():
    run(*pip, "-r", "requirements.txt")
borrowed = {module: package for module, package in json.loads(sys.argv[3]).items() if lacks(module)}
if borrowed:
    run(*pip, *borrowed.values())
(folder / "borrowed.json").unlink(missing_ok=True)
(folder / "borrowed.json").write_text(json.dumps(borrowed))
if (app / "package.json").exists():
    run("npm", "install", "--no-audit", "--no-fund", "--omit-lockfile-registry-resolved")
    # The registry's address may hold a password.
    (app / "node_modules/.package-lock.json").unlink(missing_ok=True)
refuse_passwords()

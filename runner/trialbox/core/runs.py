"""How a run's folder is known. It shows hidden tests, so it is left out of whatever an agent gets."""

import os

META = "run_meta.json"


def is_run(folder: os.PathLike[str]) -> bool:
    return os.path.exists(os.path.join(folder, META))

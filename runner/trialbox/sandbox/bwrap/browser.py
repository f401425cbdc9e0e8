"""Shows a sandbox the host's Chromium."""

from pathlib import Path

from trialbox.core.errors import InputError
from trialbox.sandbox.web import DEBIAN_CHROMIUM

FOLDER = "/opt/browser"
_USUAL = (DEBIAN_CHROMIUM, "/usr/lib64/chromium-browser/chromium-browser", "/opt/google/chrome/chrome")
_FONTS = ("/etc/fonts", "/var/cache/fontconfig")


def find_chromium(named: Path | None) -> Path:
    """Its whole folder is shown, so it must be the program itself among its own files, and no launcher."""
    for program in (path.resolve() for path in ([named] if named else map(Path, _USUAL))):
        if program.is_file() and program.with_name("resources.pak").is_file():
            return program
    if named:
        raise InputError(f"chromium: {named} is not the browser itself, which lies beside its resources.pak.")
    raise InputError(
        "web tasks need Chromium. Install your system's chromium package (a snap cannot run in a sandbox), or name "
        "the program in TRIALBOX_CHROMIUM, or use --backend docker."
    )


def browser_mounts(program: Path) -> dict[str, Path]:
    return {FOLDER: program.parent} | {place: Path(place) for place in _FONTS if Path(place).is_dir()}

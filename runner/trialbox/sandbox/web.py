"""What `web = true` adds to an environment, on every backend that can provide it."""

from trialbox.core import layout
from trialbox.core.environment import Packages
from trialbox.core.frozen import digest_of

RUNTIME = Packages(conda=("nodejs=22.12.0",), npm=("npm@11.21.0", "@playwright/test@1.57.0"))
"""The versions of ARC-Bench's own runner."""
DEBIAN_PACKAGES = ("chromium", "fonts-liberation", "tzdata")
DEBIAN_CHROMIUM = "/usr/lib/chromium/chromium"


def digest_with(image: str, runtime: str, stock: str) -> str:
    return f"{image}+{digest_of([runtime, stock])}"


def variables(search: str, chromium: str) -> dict[str, str]:
    """Its Node comes before any other on the path, since the native modules were compiled for that one."""
    return {
        "PATH": f"{layout.STOCK}/bin:{layout.WEB}/runtime/bin:{search}",
        "CHROME_BIN": chromium,
        "PLAYWRIGHT_BROWSERS_PATH": f"{layout.STOCK}/browsers",
        "PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS": "1",
    }

"""The certificate authorities that the host trusts."""

import os
import re
import ssl
from pathlib import Path


def trusted_certificates() -> bytes:
    """Only the certificates, which are public, and not a key that may be in the same file."""
    named = (os.environ.get(name) for name in ("REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "PIP_CERT"))
    bundles = {Path(path) for path in (ssl.get_default_verify_paths().cafile, *named) if path and os.path.isfile(path)}
    text = b"\n".join(path.read_bytes() for path in sorted(bundles))
    found = re.findall(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----", text)
    return b"".join(certificate + b"\n" for certificate in dict.fromkeys(found))

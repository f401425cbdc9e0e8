import tarfile

import pytest

from trialbox.core.errors import InputError
from trialbox.engine.cluster import parcel


def test_a_header_with_a_false_size_is_refused(tmp_path):
    header = tarfile.TarInfo("trials/a/1/result.json")
    header.type, header.size = tarfile.XHDTYPE, 1 << 60
    (tmp_path / "parcel").write_bytes(header.tobuf(tarfile.GNU_FORMAT) + bytes(1024))
    with pytest.raises(InputError, match="not a whole archive"):
        parcel.extract(tmp_path / "parcel", tmp_path / "out", lambda _: True)

import pytest
from ledger import totals

FILES = {
    "plain": (b"payee,cents\nrent,5\nrent,7\n", {"rent": 12}),
    "marked": (b"\xef\xbb\xbfpayee,cents\r\nrent,5\r\n", {"rent": 5}),
    "quoted": (b'payee,cents\n"gas, water",9\n', {"gas, water": 9}),
    "blank-end": (b"payee,cents\nrent,5\n\n\n", {"rent": 5}),
}


@pytest.mark.parametrize("name", FILES)
def test_totals(name, tmp_path):
    content, expected = FILES[name]
    (tmp_path / "ledger.csv").write_bytes(content)
    assert totals(tmp_path / "ledger.csv") == expected

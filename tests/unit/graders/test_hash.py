from unit.graders.tables import failure, link, refusal

ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
TABLE = {"kind": "hash", "path": "out", "digest": ABC}


def test_only_the_exact_bytes_pass():
    assert failure(TABLE, {"out": "abc"}) is None
    assert f"expected {ABC}" in failure(TABLE, {"out": "abc\n"})
    assert "does not exist" in failure(TABLE, {"out": link("abc")})


def test_another_algorithm_in_capitals():
    assert failure(TABLE | {"algorithm": "md5", "digest": "900150983CD24FB0D6963F7D28E17F72"}, {"out": "abc"}) is None


def test_a_digest_of_the_wrong_length_is_refused():
    assert "32 hex digits" in refusal(TABLE | {"algorithm": "md5"})

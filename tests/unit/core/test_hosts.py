import pytest
from pydantic import TypeAdapter, ValidationError

from trialbox.core.hosts import HostRule, is_public, reach, split_host

rule = TypeAdapter(HostRule).validate_python
LOCAL = (
    "127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.0.7 100.64.0.1 192.0.0.192 "
    "198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fc00::1 fd12::1 fec0::1 ff02::1 ::ffff:127.0.0.1 "
    "::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1"
)


def test_which_addresses_are_public():
    assert list(filter(is_public, LOCAL.split())) == []
    assert all(map(is_public, ["11.0.0.1", "172.32.0.1", "2600::1", "::ffff:11.0.0.1", "64:ff9b::b00:1"]))


@pytest.mark.parametrize(
    "given, asked, expected",
    [
        ("A.Example.", "a.example:443", "named"),
        ("a.example", "A.EXAMPLE.:8080", "named"),
        ("bücher.example", "xn--bcher-kva.example:443", "named"),
        ("::1", "[0::1]:80", "named"),
        ("a.example:443", "a.example:22", None),
        ("a.example", "b.a.example:443", None),
        ("*.a.example", "c.b.a.example:443", "wildcard"),
        ("*.a.example", "a.example:443", None),
        ("*.a.example", "xa.example:443", None),
        ("*.a.example", "b.a.example.other:443", None),
        ("*.a.example", "*.a.example:443", "wildcard"),
        ("*", "10.0.0.1:80", "wildcard"),
    ],
)
def test_what_a_rule_reaches(given, asked, expected):
    assert reach([rule(given)], *split_host(asked)) == expected


@pytest.mark.parametrize(
    "given", ["", "http://a.example", "a.example/x", "a*.example", "u@a.example", "a:0", "a:x", "a b", "10.0.0.0/8"]
)
def test_what_is_no_rule(given):
    with pytest.raises(ValidationError, match="is not a host"):
        rule(given)

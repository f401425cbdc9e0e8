from support import files
from trialbox.sandbox.docker import host

PEM = "-----BEGIN CERTIFICATE-----\nOWN CA\n-----END CERTIFICATE-----\n-----BEGIN KEY-----\nOWN KEY\n"


def test_the_hosts_mirrors_and_certificates_reach_a_build(tmp_path, monkeypatch):
    npmrc = "registry=http://127.0.0.1:1/npm\nprefix=/elsewhere\n//127.0.0.1:1/:_authToken=${NPM_SECRET}\n"
    files.write(".", {"npmrc": npmrc, "pip.conf": "[global]\nindex-url = http://127.0.0.1:1/old\n", "ca.pem": PEM})
    for name, value in {
        "npm_config_userconfig": tmp_path / "npmrc",
        "NPM_SECRET": "made-up",
        "PIP_CONFIG_FILE": tmp_path / "pip.conf",
        "PIP_INDEX_URL": "http://127.0.0.1:1/new",
        "NODE_EXTRA_CA_CERTS": tmp_path / "ca.pem",
        "https_proxy": "http://127.0.0.1:2",
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("npm_config_registry", raising=False)
    mirrors = host.mirrors()
    assert mirrors["host/npmrc"].read() == b"registry=http://127.0.0.1:1/npm\n//127.0.0.1:1/:_authToken=made-up"
    assert b"\nindex-url = http://127.0.0.1:1/new\n" in mirrors["host/pip.conf"].read()
    trusted = host.certificates()["host/ca.crt"].read()
    assert b"OWN CA" in trusted and b"OWN KEY" not in trusted
    assert host.proxies()["HTTPS_PROXY"] == "http://127.0.0.1:2"


def test_a_proxy_on_loopback_is_told_from_one_elsewhere():
    assert host.on_loopback("", "registry=http://localhost:1/")
    assert not host.on_loopback("http://proxy.invalid:1", "localhost,127.0.0.1")

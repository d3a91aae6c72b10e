# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Each test gets its own namespaces, bpffs, saved state and resolver settings."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

pytest.register_assert_rewrite("support")

from support.lan import Lan
from support.network import Namespace, connect
from support.process import run
from support.product import BPFFS, Bloomxdp, Interface
from support.routes import routed
from support.servers import hosting, resolving
from support.web import serving

RESOLV_CONF = Path("/etc/resolv.conf")
RESOLVED_CONF = Path("/run/systemd/resolve/resolv.conf")


def pytest_sessionstart():
    if not os.environ.get("BLOOMXDP_TEST_ISOLATED"):
        pytest.exit("these tests change mounts and /etc/resolv.conf; start them with tests/run", 2)
    # The tests' web servers are out of any proxy's reach.
    os.environ["no_proxy"] = "*"


@pytest.fixture
def host():
    namespace = Namespace("host")
    yield namespace
    namespace.delete()


@pytest.fixture
def peer():
    namespace = Namespace("peer")
    yield namespace
    namespace.delete()


@pytest.fixture
def bloomxdp(host, tmp_path):
    yield Bloomxdp(host, tmp_path / "state")
    run("umount", "--lazy", BPFFS, status=None)
    run("mount", "-t", "bpf", "bpf", BPFFS)


@pytest.fixture
def add_interface(bloomxdp, host, peer):
    def add(name):
        connect(host, peer, name)
        return Interface(bloomxdp, name)

    return add


@pytest.fixture
def eth0(add_interface):
    """An interface with no addresses, whose counters move only when a test runs frames."""
    return add_interface("eth0")


@pytest.fixture
def lan(eth0, peer):
    return Lan(eth0, peer)


@pytest.fixture
def place():
    """Where `route` has the filter. Tests parametrize it with routes.PLACES."""
    return "client"


@pytest.fixture
def route(lan, place):
    with routed(lan, place) as made:
        yield made


@pytest.fixture
def resolver(route, tmp_path):
    with resolving(route, tmp_path) as server:
        yield server


@pytest.fixture
def site(route, tmp_path):
    with hosting(route.server, tmp_path) as server:
        yield server


@pytest.fixture
def web(host):
    with serving(host) as server:
        yield server


@pytest.fixture
def open_folder():
    """A folder that any user may write to."""
    with TemporaryDirectory(dir="/run") as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


@pytest.fixture
def write_list(tmp_path_factory):
    folder = tmp_path_factory.mktemp("l")

    def write(name, *lines):
        path = folder / name
        path.write_text("".join(f"{line}\n" for line in lines))
        return path

    return write


@pytest.fixture
def real_list(pytestconfig):
    data = pytestconfig.rootpath / os.environ.get("BLOOMXDP_DATA", "../shared/data")

    def find(name):
        path = (data / "lists" / name).resolve()
        if not path.exists():
            pytest.skip(f"needs lists/{name} under BLOOMXDP_DATA")
        return path

    return find


@pytest.fixture
def set_resolvers():
    def write(*servers, behind_stub=()):
        RESOLVED_CONF.parent.mkdir(parents=True, exist_ok=True)
        RESOLVED_CONF.write_text("".join(f"nameserver {server}\n" for server in behind_stub))
        RESOLV_CONF.write_text("".join(f"nameserver {server}\n" for server in servers))

    yield write
    write()

"""The resolver and the network are stubs: no connection is opened."""

import socket
import ssl
from ipaddress import ip_network

import httpcore
import httpx
import pytest

from playground.base.endings import Ending, ExchangeEnded
from playground.connections.address_guard import AddressGuard, GuardedTransport
from playground.connections.outbound import LIMITS, build_client, open_response

PUBLIC, OTHER_PUBLIC = "93.184.216.34", "2606:2800:220:1::1"


class StubNetwork(httpcore.AsyncMockBackend):
    def __init__(self, down=()):
        super().__init__([b"HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"])
        self.dialled, self.down = [], down

    async def connect_tcp(self, host, port, *arguments):
        self.dialled.append(host)
        if host in self.down:
            raise httpcore.ConnectError("no route")
        return await super().connect_tcp(host, port)


def client_for(network, *answers, allowed=()):
    remaining = list(answers)

    async def resolver(host):
        if not remaining:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return remaining.pop(0)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx.AsyncClient(transport=GuardedTransport(AddressGuard(allowed, resolver), context, LIMITS, network))


async def outcome(client):
    try:
        async with open_response(client, "GET", "https://models.example/v1", {}) as response:
            return response.status_code
    except ExchangeEnded as ended:
        return ended.ending


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.7", "100.64.0.1"),
        *("224.0.0.1", "255.255.255.255", "::1", "::", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::"),
    ],
)
async def test_a_name_that_resolves_inward_is_never_dialled(address):
    network = StubNetwork()
    assert (await outcome(client_for(network, [address])), network.dialled) == (Ending.UNSENT, [])


async def test_the_address_that_was_checked_is_the_one_dialled_each_time():
    network = StubNetwork()
    client = client_for(network, ["10.0.0.1", PUBLIC], ["10.0.0.1"])
    assert [await outcome(client), await outcome(client)] == [200, Ending.UNSENT]
    assert network.dialled == [PUBLIC]


async def test_the_next_address_is_tried_when_one_is_down():
    network = StubNetwork(down=[OTHER_PUBLIC])
    assert await outcome(client_for(network, [OTHER_PUBLIC, PUBLIC])) == 200
    assert network.dialled == [OTHER_PUBLIC, PUBLIC]


@pytest.mark.parametrize(
    ("allowed", "dialled"),
    [
        (ip_network("10.1.0.0/16"), ["10.1.2.3"]),
        ("models.example", ["models.example"]),
        (ip_network("10.2.0.0/16"), []),
        ("example", []),
    ],
)
async def test_the_operator_allows_networks_and_exact_names(allowed, dialled):
    network = StubNetwork()
    await outcome(client_for(network, ["10.1.2.3"], allowed=[allowed]))
    assert network.dialled == dialled


async def test_an_unknown_name_is_unreachable():
    assert await outcome(client_for(StubNetwork())) == Ending.UNREACHABLE


async def test_team_mode_puts_the_guard_round_the_real_client(team, settings, provider):
    settings.ALLOWED_PRIVATE = []
    async with build_client() as client:
        with pytest.raises(ExchangeEnded, match="TOOLWIRE_ALLOW_PRIVATE"):
            await client.get(provider.url)
    assert provider.received == []

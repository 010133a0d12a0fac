"""Which URLs a search result may send us to: only the public web."""

import ipaddress
import os
import socket
from urllib.parse import urlsplit

import requests

from implicata.retrieval.backends.protocol import Rejected
from implicata.retrieval.backends.transport import failure

ALLOWED_HOSTS = "IMPLICATA_ALLOW_HOSTS"
_PORTS = {"http": 80, "https": 443}
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
# Python calls these global, or did in some releases: IETF protocols and tunnels that embed another address.
_SPECIAL = [
    ipaddress.ip_network(block) for block in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")
]


def is_public(address: str) -> bool:
    number = ipaddress.ip_address(address)
    if number.version == 6 and number not in _GLOBAL_UNICAST:
        return False
    special = number.is_multicast or number.is_reserved or any(number in block for block in _SPECIAL)
    return number.is_global and not special


def parsed(url: str) -> tuple[str, str, int]:
    """The URL as it will be sent, with its host and port."""
    try:
        url = requests.Request("GET", url).prepare().url or ""
        parts = urlsplit(url)
        if parts.scheme not in _PORTS or not parts.hostname:
            raise Rejected("not an http or https URL")
        if "@" in parts.netloc:
            raise Rejected("the URL holds a login")
        return url, parts.hostname, parts.port or _PORTS[parts.scheme]
    except ValueError:
        raise Rejected("not an http or https URL") from None


def checked_address(host: str, port: int) -> str:
    """The address to connect to. It must not be looked up again, since the answer could change."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, ValueError) as error:
        raise failure(error) from None
    # IPv4 first: many machines have no route for the other kind.
    addresses = [str(place[0]) for *_, place in sorted(found, key=lambda each: each[0] != socket.AF_INET)]
    allowed = f"{host}:{port}" in os.environ.get(ALLOWED_HOSTS, "").lower().replace(",", " ").split()
    if not allowed and not all(map(is_public, addresses)):
        raise Rejected(f"not a public address, and not listed in {ALLOWED_HOSTS}")
    return addresses[0]

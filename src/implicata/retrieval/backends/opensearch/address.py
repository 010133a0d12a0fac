"""Where an index is, and how to sign in to its cluster."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from implicata.errors import InputError

USER, PASSWORD = "IMPLICATA_OPENSEARCH_USER", "IMPLICATA_OPENSEARCH_PASSWORD"
AUTHORITY = "IMPLICATA_OPENSEARCH_CA"
_FILES = {"ca_certs": AUTHORITY, "client_cert": "IMPLICATA_OPENSEARCH_CERT", "client_key": "IMPLICATA_OPENSEARCH_KEY"}
_INDEX_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,199}")
_SHAPE = (
    "Give an OpenSearch URL as http[s]://HOST:PORT[,HOST:PORT...]/INDEX[?shards=N&replicas=N], with the name"
    " of the index in lower case."
)


@dataclass(frozen=True)
class Address:
    shown: str
    """The URL without user and password."""
    nodes: list[dict[str, Any]]
    index: str
    shards: int
    replicas: int
    login: tuple[str, str] | None = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> Self:
        """No message repeats the URL, which may hold a password."""
        scheme, _, rest = url.strip().partition("://")
        scheme = scheme.lower()
        login, _, rest = rest.rpartition("@")
        hosts, _, rest = rest.partition("/")
        path, _, query = rest.partition("?")
        prefix, _, index = path.strip("/").rpartition("/")
        try:
            parts = [urlsplit(f"//{host}") for host in hosts.split(",")]
            nodes = [
                {"host": part.hostname, "port": part.port or (443 if scheme == "https" else 9200)}
                | {"use_ssl": scheme == "https", "url_prefix": prefix}
                for part in parts
            ]
            numbers = {name: int(value) for name, value in parse_qsl(query, strict_parsing=True)}
        except ValueError:
            raise InputError(_SHAPE) from None
        shards, replicas = numbers.pop("shards", 2), numbers.pop("replicas", 1)
        well_formed = scheme in ("http", "https") and all(part.hostname for part in parts)
        if not (well_formed and _INDEX_NAME.fullmatch(index) and shards > 0 <= replicas) or numbers:
            raise InputError(_SHAPE)

        typed_user, _, typed_password = map(unquote, login.partition(":"))
        user, password = (typed_user or os.environ.get(USER, ""), typed_password or os.environ.get(PASSWORD, ""))
        if bool(user) != bool(password):
            raise InputError(f"To sign in to OpenSearch, set both {USER} and {PASSWORD}.")
        if user and scheme == "http" and not all(_is_loopback(part.hostname or "") for part in parts):
            raise InputError("Over http, the OpenSearch password would cross the network in the clear. Use https.")
        shown = f"{scheme}://{hosts}/{path.strip('/')}"
        return cls(shown, nodes, index, shards, replicas, (user, password) if user else None)


def certificate_files() -> dict[str, Any]:
    """Options for the client. The server's certificate is always checked."""
    named = {option: os.environ[variable] for option, variable in _FILES.items() if os.environ.get(variable)}
    for option, file in named.items():
        if not Path(file).is_file():
            raise InputError(f"no such file. Set {_FILES[option]} to a PEM file.", file)
    return named


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

"""What the built-in backends share: a URL whose query holds settings, and the wording of a search."""

from dataclasses import replace
from typing import ClassVar
from urllib.parse import parse_qsl, urlsplit

from implicata.errors import InputError
from implicata.retrieval.backends.protocol import Rules

_RANGES: dict[str, tuple[float, float]] = {
    "at_once": (1, 64),
    "per_second": (0.001, 10_000),
    "timeout": (0.01, 600),
    "linked_pages": (0, 20),
    "hits": (1, 50),
    "pages": (1, 10),
}
_FRACTIONAL = ("per_second", "timeout")
_RULES = ("at_once", "per_second", "timeout", "linked_pages")


class Service:
    name: str
    rules: Rules
    default_url: ClassVar[str] = ""
    defaults: ClassVar[dict[str, str | int]] = {}
    """The settings that are particular to the service."""

    def __init__(self, url: str = "") -> None:
        address, _, query = url.strip().partition("?")
        self.url = self._checked(address or self.default_url)
        given = {name: self._value(name, text) for name, text in parse_qsl(query, keep_blank_values=True)}
        self.settings = self.defaults | {name: given[name] for name in given if name not in _RULES}
        chosen = {name: given[name] for name in given if name in _RULES}
        self.rules = replace(self.usual_rules(), **chosen)  # type: ignore[arg-type]

    def usual_rules(self) -> Rules:
        return self.rules

    def _checked(self, address: str) -> str:
        """The address, with the service's usual path if it has none."""
        try:
            parts = urlsplit(address)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            example = self.default_url or "http://localhost:8888"
            raise InputError(f"{self.name} needs a whole URL, as in --backend {self.name}={example}")
        path = parts.path.rstrip("/") or self.usual_path(parts.hostname or "")
        return parts._replace(path=path, fragment="").geturl()

    def usual_path(self, host: str) -> str:
        return urlsplit(self.default_url).path

    def _value(self, name: str, text: str) -> str | float:
        known = [*self.defaults, *_RULES]
        if name not in known:
            # The name is not shown, in case it is a key that was pasted in the wrong place.
            key = f" Its key goes in the variable {self.rules.key.variable}." if self.rules.key else ""
            raise InputError(f"The URL of {self.name} takes only the settings {', '.join(known)}.{key}")
        if name not in _RANGES:
            return text
        least, most = _RANGES[name]
        try:
            if least <= (number := float(text) if name in _FRACTIONAL else int(text)) <= most:
                return number
        except ValueError:
            pass
        kind = "number" if name in _FRACTIONAL else "whole number"
        raise InputError(f"In the URL of {self.name}, {name} must be a {kind} from {least} to {most}.")


def quoted(left: str, right: str) -> str:
    """Phrases hold only word characters and apostrophes, so nothing in them is any engine's syntax."""
    return f'"{left}" "{right}"'

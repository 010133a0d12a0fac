"""Self-contained HTML pages. Templates lie beside this file and extend `base.html`."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Environment

SENSE_COLOURS = {"Comparison": "#d55e00", "Contingency": "#0072b2", "Expansion": "#009e73", "Temporal": "#cc79a7"}
"""From Okabe and Ito's palette for colour-blind readers. Pages still never tell senses by colour alone."""


def render(template: str, **values: Any) -> str:
    """A whole page. Every value is escaped, and the page's policy lets it make no request."""
    return "".join(stream(template, **values))


def stream(template: str, **values: Any) -> Iterator[str]:
    """The same, piece by piece, so that a long page is never whole in memory."""
    return _environment().get_template(template).generate(colours=SENSE_COLOURS, **values)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader("implicata", "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

"""`implicata annotate`"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from implicata.cli.options import choice, dry_run, make_classifier, markup, shared
from implicata.cli.output import check_output, choose_format, emit, fail_if_searches_failed
from implicata.cli.terminal import printable, tell
from implicata.errors import InputError
from implicata.formats.jsonl import json_line
from implicata.formats.writing import FORMATS, text_output
from implicata.progress import progress

if TYPE_CHECKING:
    from implicata.annotation import Document, TextRelation
    from implicata.formats.documents import Markup

_FORMATS = ("table", *FORMATS, "html")
_NO_ROOM_FOR_TEXT = ("csv", "tsv", "xlsx")


@click.command("annotate")
@click.argument("paths", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path), metavar="FILE...")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write here, in the extension's format.")
@click.option("--format", type=choice(*_FORMATS), help="By default, table on a terminal and jsonl in a pipe.")
@markup
@shared()
@dry_run
def command(
    paths: tuple[Path, ...],
    output: Path | None,
    format: str | None,
    markup: Markup | None,
    dry_run: bool,
    **options: Any,
) -> None:
    """Find the relations in documents, with character offsets.

    FILE is text, Markdown or HTML, a folder of them, or - for stdin.

    \b
      implicata annotate story.txt
      implicata annotate story.txt -o story.html
      implicata annotate notes/ -o relations.csv
    """
    from implicata.annotation.relations import relations, unmarked_pairs
    from implicata.formats.documents import list_files, read_document

    output = None if str(output) == "-" else output
    format = choose_format(format, output, _FORMATS)
    files, others = list_files(paths)
    check_output(output, [*files, options["settings"], options["cache"]])
    if others:
        tell(f"Files left out because they are not named as text, Markdown or HTML: {others:,}.")
    # Every file is read once before any work is done, so that a fault in the last one costs nothing.
    kept, size, has_html = {}, 0, False
    for file in files:
        document = read_document(file, markup)
        size, has_html = size + len(document.text), has_html or document.markup == "html"
        if len(files) == 1 or str(file) == "-" or not file.is_file():
            kept[file] = document

    def documents() -> Iterator[Document]:
        return (kept.get(file) or read_document(file, markup) for file in files)

    classifier = make_classifier(options)
    if dry_run:
        click.echo(classifier.plan(unmarked_pairs(documents()), assume_implicit=True))
        return
    texts = _texts_file(output, files) if has_html and format in _NO_ROOM_FOR_TEXT else None
    shown = classifier.progress and sys.stderr.isatty() and bool(output or not sys.stdout.isatty())
    tally = _Tally()
    found = relations(classifier, documents())
    with progress("Annotating", size, shown) as advance:
        _write(tally.watching(found, advance), format, output, document.name if len(files) == 1 else "")
    if texts:
        with text_output(texts) as stream:
            pages = (each for each in documents() if each.markup == "html")
            stream.writelines(json_line({"document": each.name, "text": each.text}) for each in pages)
        tell(f"Offsets in HTML index its extracted text, which is in {texts}.")
    if not tally.relations:
        tell("No relations were found.")
    fail_if_searches_failed(tally.failed, tally.last_failure)


def _texts_file(output: Path | None, inputs: list[Path]) -> Path:
    if output is None:
        raise InputError(
            "Offsets in HTML index its extracted text, for which a table has no room. "
            "Add -o FILE, so that the text is written beside it, or use --format jsonl."
        )
    check_output(texts := output.with_name(f"{output.name}.texts.jsonl"), inputs)
    return texts


def _write(found: Iterable[Document | TextRelation], format: str, output: Path | None, title: str) -> None:
    from implicata.annotation import TextRelation

    relations = (each for each in found if isinstance(each, TextRelation))
    if format not in ("html", "jsonl"):
        emit((relation.to_result() for relation in relations), format, output)
        return
    if output and output.is_dir():
        raise InputError("is a folder. Give the name of a file.", output)
    with text_output(output) as stream:
        if format == "jsonl":
            stream.writelines(_json_lines(relations))
        else:
            from implicata.annotation.picture import picture

            pieces = picture(found, title)
            stream.writelines(map(printable, pieces) if stream.isatty() else pieces)


def _json_lines(relations: Iterable[TextRelation]) -> Iterator[str]:
    """The first line for an HTML file carries the extracted text, which its offsets index."""
    last = None
    for relation in relations:
        is_new, last = relation.document is not last, relation.document
        text = {"document_text": last.text} if is_new and last.markup == "html" else {}
        yield json_line(relation.to_dict() | text)


class _Tally:
    def __init__(self) -> None:
        self.relations = self.failed = 0
        self.last_failure: str | None = None

    def watching(
        self, found: Iterable[Document | TextRelation], advance: Callable[[int], None]
    ) -> Iterator[Document | TextRelation]:
        """`advance` is told of the characters passed."""
        from implicata.annotation import Document

        reached = length = 0
        for each in found:
            if isinstance(each, Document):
                advance(length - reached)
                reached, length = 0, len(each.text)
            else:
                advance(each.arg2.end - reached)
                reached = each.arg2.end
                self.relations += 1
                if each.prediction.failed:
                    self.failed, self.last_failure = self.failed + 1, each.prediction.note
            yield each

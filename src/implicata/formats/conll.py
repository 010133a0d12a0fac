"""relations.json of the CoNLL-2015 and 2016 shared tasks."""

from typing import Any

from implicata.errors import InputError
from implicata.formats.relation import Relation, Spans, joined_senses, type_named


def is_relation(item: dict[str, Any]) -> bool:
    return "DocID" in item and isinstance(item.get("Arg1"), dict)


def from_object(item: dict[str, Any], path: str, line: int) -> Relation:
    kind = type_named(str(item.get("Type")), path, line)
    try:
        first, second = item["Arg1"], item["Arg2"]
        # An implicit relation has the annotator's connective here, but no span for it.
        stated = _spans(item.get("Connective", {}))
        sentences = [{token[3] for token in arg.get("TokenList", ())} for arg in (first, second)]
        return Relation(
            first["RawText"].strip(),
            second["RawText"].strip(),
            id=item["ID"] if isinstance(item.get("ID"), int | str) else None,
            label=joined_senses([item["Sense"]] if isinstance(item["Sense"], str) else item["Sense"]),
            type=kind,
            connective=item["Connective"]["RawText"].strip() if stated else None,
            document=str(item["DocID"]),
            arg1_spans=_spans(first),
            arg2_spans=_spans(second),
            connective_spans=stated,
            between_sentences=sentences[0] != sentences[1] if all(sentences) else None,
            from_corpus=True,
            path=path,
            line=line,
        )
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
        raise InputError(
            "is not a whole CoNLL relation. It needs Sense, and RawText in Arg1 and Arg2, as the gold "
            "relations.json has. A system's output has no text.",
            path,
            line,
        ) from error


def _spans(part: dict[str, Any]) -> Spans:
    return tuple((int(start), int(end)) for start, end in part.get("CharacterSpanList", ()))

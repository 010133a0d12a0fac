"""An evaluation's figures as tables and sentences, which the terminal and the HTML report both show."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from implicata.evaluation.dataset import RULES
from implicata.formats.relation import counted

Figures = Mapping[str, Any]
_METRICS = {"accuracy": "Accuracy", "macro_f1": "Macro-F1"}
AIMS = {"mean": "mean of accuracy and macro-F1", "accuracy": "accuracy", "macro-f1": "macro-F1"}


class Table(NamedTuple):
    """The first column names each row. The others hold numbers."""

    header: list[str]
    rows: list[list[str]]


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def scores(figures: Figures) -> list[str]:
    return [percent(figures[metric]) for metric in _METRICS]


def parts(figures: Figures) -> Iterator[tuple[str, Figures]]:
    yield "All pairs", figures
    if figures["between_sentences"]:
        yield "Between sentences", figures["between_sentences"]


def headline(title: str, part: Figures, system: str) -> Table:
    bounds = ["–".join(map(percent, part["intervals"][metric])) for metric in _METRICS]
    rows = [[system, *scores(part)], ["  95% interval", *bounds], *baseline_rows(part["baselines"])]
    if against := part["against"]:
        tests = [against[metric] for metric in _METRICS]
        rows += [
            ["The other run", *(percent(test["other"]) for test in tests)],
            ["  lead over it", *(f"{100 * test['difference']:+.1f}" for test in tests)],
            ["  95% interval", *(" to ".join(f"{100 * end:+.1f}" for end in test["interval"]) for test in tests)],
            ["  p-value", *(f"{test['p_value']:.4f}" for test in tests)],
        ]
    return Table([f"{title} ({part['n']:,})", *_METRICS.values()], rows)


def baseline_rows(baselines: Figures) -> list[list[str]]:
    majority = baselines["majority"]
    return [[f"Majority: {majority['sense']}", *scores(majority)], ["Form only", *scores(baselines["form"])]]


def by_class(figures: Figures) -> Table:
    rows = [
        [
            name,
            *(percent(each[key]) for key in ("precision", "recall", "f1")),
            f"{each['gold']:,}",
            f"{each['predicted']:,}",
        ]
        for name, each in figures["classes"].items()
    ]
    return Table(["Sense", "Precision", "Recall", "F1", "Gold", "Predicted"], rows)


def confusion(figures: Figures) -> Table:
    """Of the classes that occur. Second-level ones are too long to head a column, and are numbered."""
    labels, counts = figures["confusion"]["labels"], figures["confusion"]["counts"]
    shown = [at for at, name in enumerate(labels) if name in figures["classes"]]
    numbered = figures["level"] == 2
    header = [str(number) if numbered else labels[at] for number, at in enumerate(shown, 1)]
    columns = [*shown, -1] if any(row[-1] for row in counts) else shown
    rows = [
        [f"{title:>2} {labels[at]}" if numbered else title, *(str(counts[at][column]) for column in columns)]
        for title, at in zip(header, shown, strict=True)
    ]
    return Table(["Gold ↓ Predicted →", *header, "none"][: len(columns) + 1], rows)


def thresholds(figures: Figures) -> Table:
    rows = [
        [f"{each['min_probability']:.1f}", f"{each['n']:,}", percent(each["coverage"]), percent(each["accuracy"])]
        for each in figures["thresholds"]
    ]
    return Table(["Probability at least", "Pairs", "Coverage", "Accuracy"], rows)


def genres(figures: Figures) -> Table:
    rows = [
        [name, f"{each['n']:,}", *scores(each), *(percent(base["accuracy"]) for base in each["baselines"].values())]
        for name, each in figures["genres"].items()
    ]
    return Table(["Genre", "Pairs", *_METRICS.values(), "Majority accuracy", "Form-only accuracy"], rows)


def tuning(figures: Figures) -> Table:
    rows = [
        ["Before tuning", *scores(figures["before"])],
        ["After tuning" + " (supervised)" * figures["supervised"], *scores(figures["after"])],
        *([f"{name.capitalize()} alone", *scores(each)] for name, each in figures["alone"].items()),
        *baseline_rows(figures["baselines"]),
    ]
    return Table([f"All pairs ({figures['n']:,})", *_METRICS.values()], rows)


def facts(figures: Figures) -> list[tuple[str, str]]:
    """How the score was counted."""
    found = [("Rows", f"{figures['n']:,} scored of {figures['rows']:,}, at level {figures['level']}")]
    if "settings" in figures:
        chosen = "α {alpha:.2f}, β {beta:.2f}, γ {gamma:.2f}, N {top_n}".format(**figures["settings"])
        found.insert(0, ("Chosen", f"{chosen}, for the best {AIMS[figures['metric']]}"))
    if figures["left_out"]:
        found.append(("Left out", counted(figures["left_out"])))
    if "coverage" in figures:
        unanswered = figures.get("unanswered") and f"; counted as wrong: {counted(figures['unanswered'])}"
        found.append(("Coverage", f"{percent(figures['coverage'])}% have an answer{unanswered or ''}"))
    if figures.get("calibration"):
        found.append(("Calibration", f"expected calibration error {figures['calibration']['ece']:.3f} (10 bins)"))
    rule, several = figures["multi_sense_rule"], figures["multi_sense_pairs"]
    found.append(("Multi-sense", f"{RULES[rule]} (pairs with several: {several:,})"))
    if several and "by_rule" in figures:
        other = "first" if rule == "any" else "any"
        found.append(("", f"--multi-sense {other} gives {' / '.join(scores(figures['by_rule'][other]))}"))
    return [*found, *(("Note", note) for note in figures["notes"]), ("Signature", figures["signature"])]

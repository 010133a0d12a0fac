"""Counts words in raw text and sorts them into rough classes by the word that stands before them."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from implicata.text.lexicon import SENTENCES
from implicata.text.sentences import paragraphs, sentences
from implicata.text.tokens import WORD

SIZE = 30_000
CONTEXTS = {
    "subject": "he she they we i who",
    "it": "it which",
    "modal": "will would could should must might shall cannot can't won't didn't don't doesn't",
    "be": "is are was were been i'm we're by while without",
    "have": "has have had been was were be",
    "noun": "the a an his their its our my your of",
}
CONTEXT_OF = {
    word: [name for name, members in CONTEXTS.items() if word in members.split()]
    for word in " ".join(CONTEXTS.values()).split()
}
# Function words that can follow a subject or a modal without being verbs.
NOT_VERBS = frozenset(
    """a about after again against ago all almost alone along already also always among an and any anyone
    anything around as at away because before both but by during each either else even ever everyone
    everything first for forever from further he her here herself him himself his how however i if in indeed
    instead into is it it's its itself just kind kinda later less likewise many maybe me meanwhile more most
    much my myself neither never nevertheless next no nonetheless nor not nothing now of off often on
    once one or otherwise our ourselves out over perhaps quite rather seldom she so some somehow someone
    something sometimes somewhat soon sort still such than that that's the their them themselves then there
    thereby therefore these they this those though through thus to today together too two under until up
    upon us very we well what when where whether which while who with within without yet you your better
    best far long always afterwards thereafter anyway towards besides ii iii unless since although
    sure hereby three right last""".split()
)
VERBS_IN_LY = frozenset("apply rely reply supply imply fly comply multiply rally".split())


def write_lexicon(texts: Iterable[str], path: Path) -> None:
    holding: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    after: Counter[tuple[str, str]] = Counter()
    for text in texts:
        text = text.replace("’", "'")
        for paragraph in paragraphs(text):
            for start, end in sentences(text, *paragraph):
                written = WORD.findall(text, start, end)
                lower = [word.lower() for word in written]
                holding.update({SENTENCES, *lower})
                inside.update(written[1:])
                after.update(
                    (context, word)
                    for before, word in zip(lower, written[1:], strict=False)
                    for context in CONTEXT_OF.get(before, ())
                )
    common = sorted(holding.items(), key=lambda item: (-item[1], item[0]))[:SIZE]
    rows = (f"{word}\t{count}\t{_flags(word, inside, after)}\n" for word, count in common)
    path.write_text("".join(rows), encoding="utf-8")


def _flags(word: str, inside: Counter[str], after: Counter[tuple[str, str]]) -> str:
    uses = inside[word]
    if uses <= inside[word.capitalize()] or not word[0].isalpha():
        return ""
    if word in NOT_VERBS or (word.endswith("ly") and word not in VERBS_IN_LY):
        return "l"
    subject, it, modal, be, have, noun = (after[context, word] for context in CONTEXTS)

    def often(count: int, share: float) -> bool:
        return count >= max(2, share * uses)

    if word.endswith("ing") and not often(modal, 0.02):
        return "lg" if often(be, 0.02) and be > 0.08 * noun else "l"
    tensed = subject + (it if word.endswith(("s", "ed")) else 0)
    base = often(modal, 0.004)
    finite = often(tensed, 0.008) or often(modal, 0.02)
    classes = {
        "f": finite,
        "v": finite and tensed + modal > 1.5 * noun,
        "b": (base and not word.endswith("ed")) or word in ("need", "feed", "proceed", "succeed", "exceed"),
        "p": often(have, 0.05) and (word.endswith(("ed", "en", "wn", "rn")) or finite),
    }
    return "l" + "".join(flag for flag, holds in classes.items() if holds)

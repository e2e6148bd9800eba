"""Recognize columns of ordered answers, in English or numbered, and put their levels in order."""

import re
from collections import Counter, defaultdict
from functools import cache

from dimred.io.raw import Raw
from dimred.io.tables.table import EXCLUDED
from dimred.preprocessing.dataset import NO_LABEL
from dimred.preprocessing.encoding import answer_key

NO_ANSWER = {
    *("don't know", "don’t know", "do not know", "dont know", "not applicable", "n/a", "no answer"),
    *("prefer not to say", "prefer not to answer", "refused", "no opinion"),
}
_POLES = (
    *(("disagree", "agree"), ("dissatisfied", "satisfied"), ("unsatisfied", "satisfied")),
    *(("unlikely", "likely"), ("unimportant", "important"), ("unhappy", "happy"), ("difficult", "easy")),
    *(("uncomfortable", "comfortable"), ("inaccurate", "accurate"), ("bad", "good"), ("oppose", "support")),
    *(("negative", "positive"), ("useless", "useful"), ("unconfident", "confident")),
)
_WEAK = ("slightly", "somewhat", "moderately", "fairly")
_STRONG = ("mostly", "quite", "very", "strongly", "very strongly", "extremely", "completely", "totally")
_PLAIN_SCALES = (
    "no, maybe, yes",
    "false, true",
    "never, almost never, very rarely, rarely, seldom, occasionally, sometimes, about half the time, "
    "fairly often, often, frequently, usually, very often, most of the time, almost always, always",
    "never, yearly, monthly, weekly, daily",
    "not at all, several days, more than half the days, nearly every day",
    "terrible, very poor, poor, below average, fair, average, above average, good, very good, excellent",
    "none, not at all, a little, a little bit, slightly, somewhat, moderately, quite a bit, a lot, very, "
    "very much, a great deal, extremely",
    "none, very low, low, mild, medium, moderate, high, very high, severe, very severe",
    "much worse, worse, somewhat worse, the same, about the same, somewhat better, better, much better",
)
_NUMBERED = re.compile(r"(\d{1,2})( ?[-–=:.)] ?\D.*| \(.*\))?")
_MAX_LEVELS = 15
MANY_ANSWERS = 3
"""Fewer columns of ordered answers do not make a survey."""


def answer_columns(raw: Raw) -> dict[str, tuple[str, ...]]:
    """The text columns whose answers lie on a scale, each with its levels from low to high.

    Columns on one scale get the same levels, so that an answer which nobody gave to one still counts.
    Numbers that are stored as categories are ratings only if the table has no other numbers.
    """
    scale_of, spellings = {}, defaultdict[tuple[str, ...], dict[str, str]](dict)
    for name in text_columns(raw):
        answers = {answer_key(cell): cell for cell in sorted(levels_of(raw, name))}
        answers = {key: cell for key, cell in answers.items() if key not in NO_ANSWER}
        is_rating = not raw.X.shape[1] and len(answers) >= 5 and all(map(str.isdecimal, answers))
        if scale := tuple(sorted(answers, key=int)) if is_rating else _scale(set(answers)):
            scale_of[name] = scale
            spellings[scale] |= answers
    shared = Counter(scale[0] for scale in scale_of.values())
    return {
        name: tuple(spellings[scale][key] for key in scale if key in spellings[scale])
        for name, scale in scale_of.items()
        # "1. Single, 2. Married" numbers mere categories, unless other columns have the same answers.
        if shared[scale[0]] > 1 or not _NUMBERED.fullmatch(scale[0]) or any(map(str.isdigit, scale))
    }


def text_columns(raw: Raw) -> list[str]:
    """The file's own columns of text with few different values. A sample sheet's are not among them."""
    own = [name for name, why in raw.not_features.items() if why != EXCLUDED or name == raw.label]
    text = (name for name in own if name in raw.metadata and raw.metadata[name].dtype == object)
    return [name for name in text if 2 <= len(levels_of(raw, name)) <= _MAX_LEVELS]


def levels_of(raw: Raw, name: str) -> set[str]:
    return set(raw.metadata[name].tolist()).difference(NO_LABEL)


def _scale(answers: set[str]) -> tuple[str, ...] | None:
    if len(answers) < 2:
        return None
    numbers = {answer: int(match[1]) for answer in answers if (match := _NUMBERED.fullmatch(answer))}
    if len(set(numbers.values())) == len(answers) and not all(map(str.isdigit, answers)):
        return tuple(sorted(answers, key=numbers.__getitem__))
    return next((scale for scale in _scales() if answers <= set(scale)), None)


@cache
def _scales() -> list[tuple[str, ...]]:
    return [*(tuple(scale.split(", ")) for scale in _PLAIN_SCALES), *(_between(*poles) for poles in _POLES)]


def _between(low: str, high: str) -> tuple[str, ...]:
    def degrees(pole: str) -> list[str]:
        weak, strong = (
            [phrase for word in words for phrase in (f"{word} {pole}", f"{pole} {word}")]
            for words in (_WEAK, _STRONG)
        )
        return [f"{pole} a little", *weak, pole, *strong]

    denials = (f"not at all {high}", f"not {high} at all", f"not {high}", f"not very {high}")
    middles = ("neutral", "undecided", "not sure", f"neither {high} nor {low}", f"neither {low} nor {high}")
    return (*reversed(degrees(low)), *denials, *middles, *degrees(high))

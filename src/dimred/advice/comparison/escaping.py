"""Users' names as plain text in Markdown and in LaTeX."""

import re
import unicodedata

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # after a line break or in a ligature, they would be syntax
    **{sign: f"\\ensuremath{{{sign}}}" for sign in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\texttt{\char34}",
    "±": r"\ensuremath{\pm}",
    "×": r"\ensuremath{\times}",
    "µ": r"\ensuremath{\mu}",
    "²": r"\textsuperscript{2}",
    "−": r"\ensuremath{-}",
    "–": "--",
    "—": "---",
    "’": "'",
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "Æ": r"\AE{}", "ł": r"\l{}", "Ł": r"\L{}"},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
"""By Unicode's combining mark, the name of its LaTeX command."""
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


def markdown_text(text: str) -> str:
    """On one line. An underscore inside a word is no markup, and stays readable."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def latex_text(text: str) -> str:
    """On one line, for any engine and without a package."""
    line = unicodedata.normalize("NFC", " ".join(text.split()))
    signed = re.sub(r"(?<![^ (])-(?=\d)", "−", line)
    # The non-joiner becomes {}, so that two hyphens make no dash.
    unjoined = re.sub("-(?=-)", "-\u200c", signed)
    return "".join(map(_latex_character, unjoined))


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    if not character.isprintable():
        return "{}"
    if character.isascii():
        return character
    if character in _GREEK:
        name = unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda")
        return f"\\ensuremath{{\\{name.title() if character.isupper() else name}}}"
    parts = unicodedata.normalize("NFD", character)
    if (letter := parts[0]).isascii() and letter.isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{letter}}}"
    # pdfLaTeX stops at a character that it has no glyph for. XeLaTeX and LuaLaTeX define \Umathchar.
    return f"\\ifdefined\\Umathchar {character}\\else{{[U+{ord(character):04X}]}}\\fi{{}}"

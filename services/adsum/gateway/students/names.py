"""How names are written, and whether two could be one person's."""

import re
import unicodedata

_SUFFIX = re.compile(r"(jr|sr|ii|iii|iv|ph\.?d|m\.d|esq)\.?", re.IGNORECASE)


def first_name_first(name: str) -> str:
    """`Lee, Ann` is `Ann Lee`. `Ann Lee, Jr.` stays as it is."""
    if "," not in name:
        return name
    last, *rest = [part.strip() for part in name.split(",")]
    suffixes = [part for part in rest if _SUFFIX.fullmatch(part)]
    first = [part for part in rest if part and part not in suffixes]
    if suffixes and not first:
        return name
    return " ".join(filter(None, [*first, last, *suffixes]))


def folded(text: str) -> str:
    """Without case or accents."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return text.casefold()


def words(name: str) -> set[str]:
    return set(re.findall(r"\w+", folded(name)))


def alike(one: str | None, other: str | None) -> bool:
    """The same words in any order, or one name has a middle name that the other leaves out."""
    if not one or not other:
        return False
    shorter, longer = sorted([words(one), words(other)], key=len)
    return shorter == longer or (len(shorter) > 1 and shorter <= longer)


def same_email(one: str | None, other: str | None) -> bool:
    return bool(one and other and one.lower() == other.lower())

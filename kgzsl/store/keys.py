"""Three ways to compare names: for identity, for look-up, and for the index that look-up uses."""

import re
import unicodedata

_NO_LETTERS = re.compile(r"[\W_]+")
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2010\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d", '"')
)
# What only joins or groups words. Between digits it tells numbers apart, and a hyphen that does
# not join is a minus.
_JOINERS = re.compile(
    r"(?P<gap>(?<=\d)[\s_]+(?=\d))|(?<=[^\s\d])-(?=\w)|(?<=\d)-(?=[^\W\d])"
    r"|(?<=[^\W\d])[.,](?!\d)|(?<=[^\W\d])'(?=\w)|[\s_()]"
)
# A character that is no letter or digit, with the groups for those that look-up treats specially.
_PUNCTUATION = re.compile(
    r"(?P<gap>(?<=\d)[\W_]+(?=\d))"  # as in 1.6 and 1/2, which a folder's name writes 1_2
    r"|(?P<sign>(?<!\w)[-.](?=\d)|(?<=\w)[-*](?![\w*])|[#%])"  # -5, .22, A-, A*, C#, 5%
    r"|(?P<idle>(?<=\w)\+(?=\w)|[|`®©])"  # symbols that say nothing, as in killer+whale
    r"|[\W_]"
)
# The marks that writers may leave out: accents, and Hebrew and Arabic vowel points. On a Cyrillic
# letter, a breve or diaeresis makes another letter, though Russian leaves the dots off its yo.
_OPTIONAL_MARKS = re.compile(
    "(?<![\u0430-\u0434\u0436-\u04ff])[\u0300-\u0333]|[\u0300\u0301]"
    "|[\u0591-\u05c7\u064b-\u065f\u0670\ufe0f]"
)


def name_key(name: str) -> str:
    """The key under which a store indexes a name: its bare letters and digits.

    Different names share keys, so a key finds candidates and identifies nothing. Stores hold these
    keys, so the function must not change.

    >>> name_key("Grévy's Zebra"), name_key("killer+whale"), name_key("C++")
    ('grevyszebra', 'killerwhale', 'c')
    """
    return _NO_LETTERS.sub("", unicodedata.normalize("NFKD", name).casefold())


def identity_key(name: str) -> str:
    """A name without case and what joins its words. Names with one key are one name.

    >>> [identity_key(name) for name in ["Claw-Hammer", "Galaxy S9+", "M1.6 screw", "Bär"]]
    ['clawhammer', 'galaxys9+', 'm1.6screw', 'bär']
    """
    return _JOINERS.sub(lambda match: "_" if match["gap"] else "", _plain(name).lower())


def may_mean(typed: str, name: str) -> bool:
    """Whether `typed` is `name`, but for case, punctuation and accents that were left out.

    >>> may_mean("grevys+zebra", "Grévy's zebra"), may_mean("Bär", "Bar"), may_mean("C", "C#")
    (True, False, False)
    """
    typed, name = _loose(typed), _loose(name)
    rest = iter(name)
    return without_accents(typed) == without_accents(name) and all(c in rest for c in typed)


def without_accents(name: str) -> str:
    return _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", name))


def _plain(name: str) -> str:
    """A name without typographic variants, such as wide letters. Powers and fractions stay."""
    if name.isascii():
        return name
    letters = (
        c if unicodedata.category(c) == "No" else unicodedata.normalize("NFKC", c) for c in name
    )
    return unicodedata.normalize("NFC", "".join(letters)).translate(_TYPOGRAPHY)


def _loose(name: str) -> str:
    """A name's letters, marks, numbers and signs, with the marks apart from their letters."""

    def kept(match: re.Match[str]) -> str:
        if match["gap"]:
            return "."
        is_mark_or_symbol = unicodedata.category(match[0])[0] in "MS"
        return match[0] if match["sign"] or (is_mark_or_symbol and not match["idle"]) else ""

    return unicodedata.normalize("NFD", _PUNCTUATION.sub(kept, _plain(name).casefold()))

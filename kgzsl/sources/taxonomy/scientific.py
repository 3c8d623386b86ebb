"""Scientific names of organisms, which tables give with their authors or in parts."""

import re

_EPITHET = re.compile(r"\u00d7?[a-z\u00eb][a-z\u00eb-]+")
_CONNECTORS = {"subsp.", "ssp.", "var.", "subvar.", "f.", "fo.", "forma", "x", "\u00d7"}
# Words of an authorship that could pass for epithets.
_PARTICLES = re.compile(r"d[aeiou]|d[ae]l|de[nrs]|della|dos|l[ae]|te[nr]|v[ao]n|zur?|e[tx]|in|and")
_WITH_AUTHOR = re.compile(r"\u00d7? ?[A-Z][a-z-]+ (?:.*[.,(&]|[a-z-]+ .*[A-Z])")
_NO_BINOMIAL = re.compile(r"virus|viroid|phage|\b(?:spp?|cf|aff)\.")


def without_author(name: str, author: str = "") -> str:
    """
    >>> without_author("Panthera leo (Linnaeus, 1758)"), without_author("Anas Linnaeus, 1758")
    ('Panthera leo', 'Anas')
    >>> without_author("Acer rubrum L. var. trilobum Torr. & A.Gray ex K.Koch")
    'Acer rubrum var. trilobum'
    """
    if author and f" {author}" in name:
        return name.replace(f" {author}", "", 1)
    if _NO_BINOMIAL.search(name) or not _WITH_AUTHOR.match(name):
        return name
    genus, *words = re.findall(r"(?<!\S)'[^']+'|\S+", name)
    kept, is_in_author = [genus], False
    for word, following in zip(words, [*words[1:], ""], strict=False):
        is_subgenus = len(kept) == 1 and re.fullmatch(r"\([A-Z][a-z]+\)", word)
        is_hybrid = word in ("x", "\u00d7") or kept[-1] in ("x", "\u00d7")
        if word in _CONNECTORS and _is_epithet(following):
            kept.append(word)
            is_in_author = False
        elif word.startswith("'") or (
            not is_in_author and (_is_epithet(word) or is_subgenus or is_hybrid)
        ):
            kept.append(word)
        else:
            is_in_author = True
    return " ".join(kept)


def joined(above: str, name: str) -> str:
    """A species or subspecies in full, where a table has only its epithet.

    >>> joined("Anas", "crecca"), joined("Anas", "Anas crecca")
    ('Anas crecca', 'Anas crecca')
    """
    return f"{above} {name}" if above and _EPITHET.fullmatch(name) else name


def _is_epithet(word: str) -> bool:
    return bool(_EPITHET.fullmatch(word)) and not _PARTICLES.fullmatch(word)

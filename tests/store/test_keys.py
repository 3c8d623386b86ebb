import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgzsl.store.keys import identity_key, may_mean, name_key

SCRIPTS = ["abäéñ", "бийеё", "かきがぎ", "αβάώ", "कतािी", "กขาิ่", "בתאן", "بتان", "马妈한글"]
words = st.sampled_from(SCRIPTS).flatmap(
    lambda letters: st.builds(
        str.__add__, st.sampled_from(letters[:2]), st.text(letters, max_size=3)
    )
)
names = st.lists(words, min_size=1, max_size=3)


@given(names, st.sampled_from(" _-"), st.sampled_from(["NFC", "NFD"]))
def test_case_joiners_and_encoding_leave_a_name_the_same(parts, joiner, form):
    name, typed = " ".join(parts), unicodedata.normalize(form, joiner.join(parts).upper())
    assert identity_key(typed) == identity_key(name)
    assert name_key(typed) == name_key(name)
    assert may_mean(typed, name)


@given(words, words)
def test_words_that_differ_in_any_letter_or_mark_are_two_names(one, other):
    is_same = unicodedata.normalize("NFC", one) == unicodedata.normalize("NFC", other)
    assert (identity_key(one) == identity_key(other)) == is_same


@given(words, st.sampled_from(["+", "++", "#", "-", "*", "%", "♭", "°", "2"]))
def test_a_sign_is_never_forgiven(word, sign):
    assert identity_key(word) != identity_key(word + sign)
    assert not may_mean(word, word + sign)
    assert not may_mean(word + sign, word)


@pytest.mark.parametrize(
    ("typed", "name", "fits"),
    [
        ("creme brulée", "crème brûlée", True),
        ("елка", "ёлка", True),
        ("كلب", "كَلْب", True),
        ("1_2 inch", "1/2 inch", True),
        ("salt_pepper", "salt & pepper", True),
        ("ｶｷﾞ", "カギ", True),
        ("cà", "cá", False),
        ("мои", "мой", False),
        ("22 calibre", ".22 calibre", False),
        ("102", "10²", False),
    ],
)
def test_what_look_up_forgives(typed, name, fits):
    assert may_mean(typed, name) == fits

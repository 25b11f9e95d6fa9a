"""Splitting text into words, in any script."""

import re
import unicodedata

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

# scikit-learn's list has a few words that do name a topic.
STOP_WORDS = ENGLISH_STOP_WORDS - {"bill", "fire", "interest", "mill", "system"}

# Scripts that do not set their words apart, or join particles to them.
_UNSPACED = re.compile(
    "(["
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Myanmar, Khmer
    "\u3005\u3040-\u30ff\uac00-\ud7af"  # Kana, Hangul
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "]+)"
)


class _Letters(dict[int, str]):
    """A table for `str.translate` that blanks all but letters and their marks.

    The `\\w` of regular expressions would cut Hindi or Tamil words at every vowel sign.
    """

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        # Soft hyphens and joiners lie within words; emoji selectors belong to none.
        if character in "\u00ad\u200c\u200d\ufe0e\ufe0f":
            self[code] = ""
        else:
            self[code] = character if category[0] in "LM" or category == "Nd" else " "
        return self[code]


_LETTERS = _Letters()


def split_words(text: str) -> list[str]:
    """Return a text's words in lower case; for unspaced scripts, each pair of characters."""
    text = unicodedata.normalize("NFKC", text).lower().translate(_LETTERS)
    if text.isascii():
        return text.split()
    pieces = _UNSPACED.split(text)
    pairs = [run[at : at + 2] for run in pieces[1::2] for at in range(max(len(run) - 1, 1))]
    return " ".join(pieces[::2]).split() + pairs


def is_telling(word: str) -> bool:
    """Return whether a word can tell of a topic: no number, lone letter or English stop word."""
    if len(word) == 1:
        return _UNSPACED.match(word) is not None
    return not word.isdigit() and word not in STOP_WORDS

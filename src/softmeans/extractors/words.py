"""Splitting text into words, in any script."""

import re
import unicodedata
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import stop_words
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

# scikit-learn's list has a few words that do name a topic.
_ENGLISH = ENGLISH_STOP_WORDS - {"bill", "fire", "interest", "mill", "system"}

_BATCH = 4096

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


def count_words(texts: list[str]) -> tuple[list[str], sparse.csr_array]:
    """Return the words in alphabetical order, and how often each text (a row) has each.

    Words are in lower case. In unspaced scripts, each pair of characters counts as one.
    """
    places: dict[str, int] = {}
    parts = [_count(texts[at : at + _BATCH], places) for at in range(0, len(texts) or 1, _BATCH)]
    for part in parts:
        part.resize((part.shape[0], len(places)))
    words = sorted(places.keys() - {""})
    return words, sparse.vstack(parts, format="csr")[:, [places[word] for word in words]]


def _count(texts: list[str], places: dict[str, int]) -> sparse.csr_array:
    """Count into the columns that `places` gives, and add the new words to it."""
    # Arrow splits and looks up without making a Python object of every word.
    split = pc.ascii_split_whitespace(pa.array(map(_spaced, texts), pa.large_string()))
    coded = pc.list_flatten(split).dictionary_encode()
    found = [places.setdefault(word, len(places)) for word in coded.dictionary.to_pylist()]
    columns = np.array(found, dtype=np.int32)[coded.indices.to_numpy()]
    rows = np.arange(len(texts), dtype=np.int32).repeat(pc.list_value_length(split).to_numpy())
    ones = np.ones(len(rows), dtype=np.float32)
    return sparse.csr_array((ones, (rows, columns)), shape=(len(texts), len(places)))


def _spaced(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower().translate(_LETTERS)
    if text.isascii():
        return text
    pieces = _UNSPACED.split(text)
    pairs = [run[at : at + 2] for run in pieces[1::2] for at in range(max(len(run) - 1, 1))]
    return " ".join(pieces[::2] + pairs)


def are_telling(words: list[str], uses: np.ndarray) -> np.ndarray:
    """Return which words can tell of a topic: no number, lone letter or stop word.

    Besides English, a language's stop words count if the texts have many of them, and use them
    often. So "car" stays in English texts, though it is a stop word in French.
    """
    index = pd.Index(words)
    stopped = index.isin(_ENGLISH)
    places = [index.get_indexer(each) for each in _stop_lists()]
    while True:
        fresh = [at[~stopped[at]] for at in (each[each >= 0] for each in places)]
        best = max(fresh, key=lambda at: uses[at].sum() * (len(at) >= 15))
        if len(best) < 15 or uses[best].sum() < 0.08 * uses.sum():
            return ~stopped & np.array([_is_word(word) for word in words], dtype=bool)
        stopped[best] = True


def _is_word(word: str) -> bool:
    return not word.isdigit() and (len(word) > 1 or _UNSPACED.match(word) is not None)


@cache
def _stop_lists() -> list[list[str]]:
    languages = sorted(set(stop_words.AVAILABLE_LANGUAGES) - {"english"})
    lists = map(stop_words.get_stop_words, languages)
    return [sorted({_spaced(word).strip() for word in each}) for each in lists]

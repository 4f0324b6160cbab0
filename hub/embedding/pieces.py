"""A tokenizer's pieces, grouped into words and into passages that fit the model."""

from collections.abc import Collection, Sequence

from hub.text.terms import is_stop_word

PASSAGE_TOKENS = 128
_UNKNOWN = ("[UNK]", "<unk>")
_SENTENCE_ENDS = frozenset(".!?。！？")


def passages(pieces: Sequence[str]) -> list[slice]:
    """Cut into near-equal parts: after a sentence if one ends nearby, else between words."""
    cuts, start, starts = [], 0, _word_starts(pieces)
    while (left := len(pieces) - start) > PASSAGE_TOKENS:
        even = start + left // -(-left // PASSAGE_TOKENS)
        nearby = range(even - 24, min(even + 24, start + PASSAGE_TOKENS) + 1)
        end = min(
            nearby, key=lambda at: (not starts[at], pieces[at - 1] not in _SENTENCE_ENDS, abs(at - even))
        )
        cuts.append(slice(start, end))
        start = end
    return [*cuts, slice(start, len(pieces))]


def telling(pieces: Sequence[str]) -> dict[int, str]:
    """The word of each piece, by position. Stop words and punctuation count only if there is nothing else.

    Leaving them out halves what is stored and compared, and the other tokens' vectors carry their sense.
    """
    every = dict(enumerate(words(pieces)))
    kept = {at: word for at, word in every.items() if any(map(str.isalnum, word)) and not is_stop_word(word)}
    return kept or every


def words(pieces: Sequence[str]) -> list[str]:
    """For each piece, the whole word that it belongs to."""
    groups: list[list[str]] = []
    for piece, starts in zip(pieces, _word_starts(pieces), strict=True):
        if starts or not groups:
            groups.append([])
        groups[-1].append("" if piece in _UNKNOWN else piece.removeprefix("##").lstrip("▁Ġ"))
    return [word for group in groups for word in ["".join(group)] * len(group)]


def is_multilingual(vocabulary: Collection[str]) -> bool:
    """An English vocabulary holds a few other scripts' letters, but its model has not learnt their words."""
    return sum(map(_is_foreign, vocabulary)) > len(vocabulary) / 10


def are_legible(pieces: Sequence[str], multilingual: bool) -> bool:
    unread = sum(piece in _UNKNOWN or (not multilingual and _is_foreign(piece)) for piece in pieces)
    return unread < len(pieces) / 2


def _is_foreign(piece: str) -> bool:
    return any(letter > "\u036f" and letter.isalpha() for letter in piece)  # past the Latin blocks


def _word_starts(pieces: Sequence[str]) -> list[bool]:
    # SentencePiece and byte-level vocabularies mark a word's start; WordPiece marks its continuation.
    if any(piece.startswith(("▁", "Ġ")) for piece in pieces):
        return [not piece[:1].isalnum() or piece.startswith("Ġ") for piece in pieces]
    return [not piece.startswith("##") for piece in pieces]

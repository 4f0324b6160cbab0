"""Measures how word forms match, on the translated messages of the programs that a system has.

python -m bench.forms /usr/share/locale

The reference is the language's own Snowball stemmer, which hub does not get told.
"""

import argparse
import gettext
import random
import re
from contextlib import suppress
from pathlib import Path

import Stemmer

from hub.text import forms, terms

LANGUAGES = "ca cs da de el eo es et eu fi fr ga hu id it lt nb nl pl pt ro ru sr sv tr"
_NAMES = {"cs": "czech", "nb": "norwegian"}
_MESSAGES, _QUERIES = 600, 200


def messages(folder: Path) -> dict[str, str]:
    """Translations of 5 to 25 words, each with its English."""
    found = {}
    for file in sorted(folder.glob("LC_MESSAGES/*.mo")):
        # These list the names of countries and keyboards.
        if not file.name.startswith(("iso", "xkeyboard")):
            with suppress(OSError, ValueError, IndexError), file.open("rb") as opened:
                found |= {text: key for key, text in gettext.GNUTranslations(opened)._catalog.items()}
    return {
        re.sub(r"%\S+", "", text): re.sub(r"%\S+", "", key)
        for text, key in sorted(found.items())
        if isinstance(key, str)
        and key not in ("", text)
        and 5 <= len(text.split()) <= 25
        and "--" not in text
    }


def measure(code: str, texts: list[str]) -> tuple[float, ...]:
    stemmer = Stemmer.Stemmer(_NAMES.get(code, code))
    words = [set(re.findall(r"[^\W\d_]{3,}", text.lower())) for text in texts]
    notes = [
        (own, set(stemmer.stemWords(own)), set(terms.index_terms(text)), " ".join([*forms.of_text(text), ""]))
        for text, own in zip(texts, words, strict=True)
    ]
    right = exact = both = found = 0
    vocabulary = sorted(word for word in set().union(*words) if len(word) > 5)
    for word in random.Random(1).sample(vocabulary, min(_QUERIES, len(vocabulary))):
        stem, wanted, term = stemmer.stemWord(word), forms.of_query(word), terms.query_terms(word)[0]
        for own, reference, held, stems in notes:
            if word not in own:
                is_right, is_found = stem in reference, term in held or bool(forms.held(wanted, stems))
                right, exact = right + is_right, exact + (is_right and term in held)
                found, both = found + is_found, both + (is_right and is_found)
    return exact / right, both / right, both / found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locales", type=Path)
    folder, english = parser.parse_args().locales, set()
    print("| Language | Other forms found by terms alone | With stems | Of those found, the same stem |")
    print("|---|--:|--:|--:|")
    for code in LANGUAGES.split():
        if pairs := messages(folder / code):
            texts = random.Random(1).sample(sorted(pairs), min(_MESSAGES, len(pairs)))
            english.update(pairs[text] for text in texts)
            print(f"| {code} | {' | '.join(f'{one:.2f}' for one in measure(code, texts))} |")
    taken = sum(bool(forms.of_text(text)) for text in english)
    print(f"\nOf {len(english):,} English originals, {taken:,} were taken for another language.")


if __name__ == "__main__":
    main()

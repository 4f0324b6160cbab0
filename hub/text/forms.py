"""Word forms in languages other than English.

A query is too short to tell its language, so its words are stemmed in every language of their script. A note
is stemmed in those that it may be in, and an English one in none. Two words match if they share a stem.
"""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

import Stemmer

from hub.text import terms

# It starts each stem, so that none is taken for a term.
MARK = "≈"

# For each Snowball stemmer of the Latin script: letters and frequent words that point to it.
_SIGNS = {
    "basque": "ñ eta da dira ez du dute bat edo ezin behar egin izan dago baina hau",
    "catalan": "àèéíïòóúç el la els les de del que amb per és un una en al no es ha aquest són mai",
    "czech": "áčďéěíňřšťúůýžľô je se na ne pro při nebo jsou není ze od po jako byl že být nelze sa nie pre",
    "danish": "æøå og er det en et til af på ikke med den der som kan skal har ved fra for at vi hver altid "
    "aldrig kun",
    "dutch": "ëï de het een en van niet op te met voor zijn wordt worden dat die naar bij geen elke is wij "
    "altijd nooit moet om aan uit door alleen",
    "esperanto": "ĉĝĥĵŝŭ la kaj de en estas ne por al kun eblas tiu aŭ",
    "estonian": "õäöüšž ja ei on või kui see ole ning kas oma ka ainult iga",
    "finnish": "äö ja ei on tai kun että ole jos ovat voi vain aina joka kanssa tämä",
    "french": "àâçéèêëîïôùûœ le la les des de du un une et est en pour dans pas sur que qui au aux sont "
    "avec par ne nous vous chaque toujours jamais doit tous ou ce cette il",
    "german": "äöüß der die das und ist nicht den dem des ein eine einen mit von für auf zu im werden wird "
    "sind bei nur oder aus nach jeden immer wir ihr sie sich kein keine muss wenn vor vom zum zur nie auch "
    "wie",
    "hungarian": "áéíóöőúüű az és nem egy hogy van meg vagy csak kell minden ez",
    "indonesian": "- yang dan di untuk tidak dengan dari ini itu ke pada adalah akan dalam setiap harus oleh",
    "irish": "áéíóú agus na ar le ní tá sa ag níl nó seo",
    "italian": "àèéìòù il lo la le gli di del della dei che per non un una con sono è nel alla da si ogni "
    "al delle degli sempre mai tutti alle dal sul deve questo",
    "lithuanian": "ąčęėįšųūž ir yra su ar kad iš į nėra arba tik turi",
    "norwegian": "æøå og er det en et til av på ikke med den som kan skal har ved fra blir for at vi hver "
    "alltid aldri bare",
    "polish": "ąćęłńóśźż się nie na jest że dla od po lub są przez oraz jak tylko w z",
    "portuguese": "áàâãçéêíóôõú os de da dos das que não um uma para com em por são é ao na se cada nunca "
    "sempre todos pelo pela deve antes nas",
    "romanian": "ăâîșțşţ și de la în nu cu este pentru un din pe sau sunt care se",
    "serbian": "čćđšž je se na za da su od ne nije ili sa koji samo biti",
    "sesotho": "- le ho ka ea ya tsa ba sa hore empa bakeng",
    "spanish": "áéíóúñ el la los las de del que en un una por para con es se al y son cada nunca siempre "
    "todos todas desde como sobre antes hay debe este esta lo",
    "swedish": "åäö och är att det en ett till av på inte med den som kan ska har för från vi varje alltid "
    "aldrig bara",
    "turkish": "çğıöşü ve bir bu için ile değil olarak veya yok çok daha sadece",
}
_LETTERS = {name: frozenset(signs.split()[0]) for name, signs in _SIGNS.items()}
_FREQUENT = {name: frozenset(signs.split()[1:]) for name, signs in _SIGNS.items()}
_ANY_FREQUENT = frozenset().union(*_FREQUENT.values())
# Words that speak neither for English nor against it.
_SHARED_WORDS = """
a all also am an at be by do for had he her i in is me my no on so to was we will
care come con del die dig door em eta ha hay im le met non op os par per pre pro see si son su sur van
vi w y ya z
"""
_SHARED = frozenset(_SHARED_WORDS.split())
_ANY_LATIN = tuple(_SIGNS)
_BY_SCRIPT = {
    "ARABIC": ("arabic", "persian"),
    "ARMENIAN": ("armenian",),
    "CYRILLIC": ("russian", "serbian"),
    "DEVANAGARI": ("hindi", "nepali"),
    "GREEK": ("greek",),
    "HEBREW": ("yiddish",),
    "TAMIL": ("tamil",),
}
_CODE = re.compile(r"(?s)```.*?(?:```|\Z)|`[^`\n]*`")
# Not a part of a path, a name in code or an option.
_PROSE_WORD = re.compile(r"(?<![^\s(\"'«„“¿¡’])[^\W\d_]+(?=[.,;:!?)\"»”]*(?:\s|\Z)|['’])")
_LETTER = rf"(?:[^\W\d_{terms.UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])"
_WORD = re.compile(rf"{_LETTER}+(?:['’ʼ]{_LETTER}+)*")
_UNENGLISH_END = re.compile(
    r"(?:[aiou]|[aiu]s|[aeiou]n|[aeiu]k|[aiou]r|[aeiu]m|ung|[aeiu]d|[aeiou]t|[cvz]h?)$"
)
_ENGLISH_END = re.compile(
    r"(?:ion|ed|ing|ly|y|ous|out|ut|et|it|or|own|[^aeiou]s|th|[sc]h|ck|[^aeiou]t|w|ic|oid|ead|ot|at)$"
)
# Ukrainian, Belarusian, Bulgarian and their neighbours decline alike.
_CYRILLIC_END = re.compile(
    r"(?<=...)(?:(?:ува|юва|[аяиіеу])(?:ти|ть|ють|ться|ються|ється|в|ла|ло|ли|ємо|мо|єте)(?:ся)?"
    r"|[аеєиіїоуъыьюяй]+(?:ми?|х|ві?|ў|го|му|т[аео]?)?)$"
)
_FLEETING = re.compile(r"(?<=..[^аеєиіїоуыюя])[ое](?=[кц]$)")
_SHORTEST, _LONGEST, _SAMPLE = 3, 40, 2000

_lock = threading.Lock()


def is_english(text: str) -> bool:
    """True unless something shows otherwise."""
    sample = _CODE.sub(" ", text[:_SAMPLE])
    letters = "" if sample.isascii() else "".join(filter(str.isalpha, sample))
    return 5 * sum(one > "\u036f" for one in letters) <= len(letters) and not _latin_languages(text)


def of_text(text: str) -> list[str]:
    """The distinct stems to index."""
    languages = _latin_languages(text)
    if not languages and text.isascii():
        return []
    return list(dict.fromkeys(stem for word in _words(text) for stem in _stems(word, languages)))


def of_query(text: str) -> dict[str, tuple[str, ...]]:
    """For the terms of a query, the stems that do as well."""
    found: dict[str, tuple[str, ...]] = {}
    words = _words(text)
    seems_english = any(terms.is_stop_word(word) and word not in _SHARED for word in words)
    latin = () if seems_english and not _latin_languages(text) else _ANY_LATIN
    for word in words:
        if (stems := _stems(word, latin)) and (own := terms.content_terms(word)):
            found[own[0]] = tuple(dict.fromkeys((*found.get(own[0], ()), *stems)))
    return found


def held(wanted: Mapping[str, tuple[str, ...]], stems: str) -> list[str]:
    """The terms of a query of which a text has a form. A space follows each of the text's stems."""
    return [term for term, any_of in wanted.items() if any(f"{one} " in stems for one in any_of)]


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFC", text.replace("İ", "i")).lower()
    return list(dict.fromkeys(word for word in _WORD.findall(plain) if _SHORTEST <= len(word) <= _LONGEST))


def _latin_languages(text: str) -> tuple[str, ...]:
    """Those that its words in Latin letters may be in. All of them, if it is only known not to be English."""
    written = _PROSE_WORD.findall(unicodedata.normalize("NFC", _CODE.sub(" ", text[:_SAMPLE])))
    words = [one.lower() for one in written if one[0] < "\u0250" and (len(one) < 2 or not one.isupper())]
    telling = [one for one in words if one not in _SHARED]
    english = sum(map(terms.is_stop_word, telling))
    # A name keeps its accents in any language.
    accented = sum(one.islower() and not one.isascii() and one[0] < "\u0250" for one in written)
    foreign = accented + sum(one in _ANY_FREQUENT and one.isascii() for one in telling)
    if not (foreign > english and 20 * foreign >= len(words)) and not _ends_oddly(words):
        return ()
    counts = Counter(words)
    scores = {
        name: sum(n for one, n in counts.items() if one in _FREQUENT[name] or not letters.isdisjoint(one))
        for name, letters in _LETTERS.items()
    }
    best = max(scores.values())
    return tuple(name for name, score in scores.items() if best < 2 or 2 * score > best)


def _ends_oddly(words: list[str]) -> bool:
    """For a sentence with no small words at all, as Finnish and Turkish have many."""
    long = [one for one in words if len(one) > 4]
    odd = sum(bool(_UNENGLISH_END.search(one)) and not _ENGLISH_END.search(one) for one in long)
    return odd >= 2 and 2 * odd > len(long) and not any(map(terms.is_stop_word, words))


@lru_cache(maxsize=20_000)
def _stems(word: str, latin: tuple[str, ...]) -> tuple[str, ...]:
    script = unicodedata.name(word[0], "").partition(" ")[0]
    if script == "LATIN":
        # An article or an ending may hang on by an apostrophe.
        parts = [one for one in re.split("['’ʼ]", word) if len(one) >= _SHORTEST and one not in _ANY_FREQUENT]
        found = [stem for part in parts for stem in _snowball(part, latin)]
    else:
        word = re.sub("['’ʼ]", "", word)
        found = [*_snowball(word, _BY_SCRIPT.get(script, ())), *_guessed(word, script)]
    return tuple(dict.fromkeys(MARK + terms.folded(stem).casefold() for stem in found))


def _snowball(word: str, languages: tuple[str, ...]) -> list[str]:
    with _lock:
        found = [_stemmer(name).stemWord(word) for name in languages]
    # Little may be left of a word in the wrong language's hands, and that would match many others.
    return [stem if len(stem) >= _SHORTEST else word[:_SHORTEST] for stem in found]


def _guessed(word: str, script: str) -> Iterator[str]:
    """For the languages that Snowball lacks."""
    if script == "CYRILLIC":
        yield _FLEETING.sub("", _CYRILLIC_END.sub("", word, count=1))
    elif script not in _BY_SCRIPT or script == "HEBREW":
        yield from (word[:length] for length in range(max(len(word) - 3, _SHORTEST + 1), len(word)))
        yield word


@cache
def _stemmer(name: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(name, 0)

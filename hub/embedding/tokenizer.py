"""A `tokenizer.json`, on either interface of the tokenizers library.

The default install gets 1.x. With the sentence-transformers extra, transformers holds it at 0.x.
"""

from collections.abc import Collection
from pathlib import Path
from typing import Any


class Tokenizer:
    """It never pads or truncates, and a special token in a user's text is plain text."""

    def __init__(self, path: Path) -> None:
        import tokenizers

        loaded: Any = tokenizers.Tokenizer.from_file(str(path))
        self._compiled = hasattr(loaded, "compile")
        self._options: dict[str, object] = {}
        if self._compiled:
            loaded = loaded.compile()
            self._options = {"encode_special_tokens": True, "padding": None, "truncation": None}
        else:
            loaded.no_padding()
            loaded.no_truncation()
            loaded.encode_special_tokens = True
        self._loaded = loaded
        self.frame: list[int] = loaded.encode("", **self._options).ids  # the special tokens around a text

    def vocabulary(self) -> Collection[str]:
        return list(self._loaded.get_vocab())

    def encode(self, text: str) -> tuple[list[int], list[str]]:
        """The ids and names of all the text's pieces, without the frame."""
        ids = self._loaded.encode(text, add_special_tokens=False, **self._options).ids
        names = self._loaded.decode_tokens(ids) if self._compiled else map(self._loaded.id_to_token, ids)
        return ids, list(names)

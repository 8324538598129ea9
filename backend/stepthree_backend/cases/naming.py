"""A download is named for its case, so that a folder of them can be told apart."""

import re
import unicodedata

_MOST_BYTES = 70


def file_name(*about: str, file: str) -> str:
    """Such as "Doe-v-Acme_log.jsonl"."""
    return "_".join([*filter(None, map(_plain, about)), file])


def _plain(words: str) -> str:
    """Letters and digits, which every file system takes."""
    joined = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", words)))
    return joined.encode()[:_MOST_BYTES].decode(errors="ignore").rstrip("-")

"""A download is named for its case and analysis, so that a folder of them can be told apart."""

import re
import unicodedata

from stepthree_backend.models.analyses import Analysis

_MOST_BYTES = 70


def download_name(case: str, analysis: Analysis, file: str, issued: int | None = None) -> str:
    """Such as "Doe-v-Acme_analysis-2-By-age_report.pdf", or "…_issued-1_report.pdf"."""
    own = "" if analysis.name == f"Analysis {analysis.number}" else analysis.name
    parts = (case, f"analysis {analysis.number} {own}", f"issued {issued}" if issued else "")
    return "_".join([*filter(None, map(_plain, parts)), file])


def _plain(words: str) -> str:
    """Letters and digits, which every file system takes."""
    joined = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", words)))
    return joined.encode()[:_MOST_BYTES].decode(errors="ignore").rstrip("-")

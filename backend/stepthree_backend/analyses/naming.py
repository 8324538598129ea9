"""What an analysis's downloads are called."""

from stepthree_backend.cases.naming import file_name
from stepthree_backend.models.analyses import Analysis


def download_name(case: str, analysis: Analysis, file: str, issued: int | None = None) -> str:
    """Such as "Doe-v-Acme_analysis-2-By-age_report.pdf", or "…_issued-1_report.pdf"."""
    own = "" if analysis.name == f"Analysis {analysis.number}" else analysis.name
    return file_name(
        case, f"analysis {analysis.number} {own}", f"issued {issued}" if issued else "", file=file
    )

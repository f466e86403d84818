"""Finds likely credentials in the text that a model is sent, with detect-secrets. Nothing is verified online."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from detect_secrets.core.scan import scan_file
from detect_secrets.settings import default_settings
from pydantic import BaseModel


class SecretFinding(BaseModel, frozen=True):
    """The location of a likely secret. It never includes the value."""

    location: str
    line_number: int
    kind: str


def find_secrets(texts: Mapping[str, str]) -> list[SecretFinding]:
    """Scan `texts`, by location. The suffix of a location selects the scanner's rules for that file type."""
    findings = set()
    with default_settings(), TemporaryDirectory() as directory:
        for index, (location, text) in enumerate(texts.items()):
            path = Path(directory, f"{index}.py" if location.endswith(".py") else f"{index}.txt")
            # The scanner decodes with the locale's encoding, and skips a file that it cannot decode.
            path.write_text(text, encoding="ascii", errors="replace")
            findings |= {
                SecretFinding(location=location, line_number=secret.line_number, kind=secret.type)
                for secret in scan_file(str(path))
            }
    return sorted(findings, key=lambda finding: (finding.location, finding.line_number, finding.kind))

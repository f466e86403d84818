"""Opens a workbook with its shared strings exactly as stored."""

from typing import IO, Any

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse


class _VerbatimReader(ExcelReader):
    def read_strings(self) -> None:
        """openpyxl's own method deletes every `x005F_`, even outside an escape sequence."""
        if (part := self.package.find(SHARED_STRINGS)) is None:
            return
        with self.archive.open(part.PartName[1:]) as stream:
            for _, node in iterparse(stream):
                if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                    self.shared_strings.append(Text.from_tree(node).content)
                    node.clear()


def open_workbook(file: IO[bytes], *, data_only: bool) -> Any:
    """Open `file` read-only. With `data_only`, a formula cell holds its cached result."""
    reader = _VerbatimReader(file, read_only=True, data_only=data_only, keep_links=False)
    reader.read()
    return reader.wb

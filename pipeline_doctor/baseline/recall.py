"""A shortcut that recalls repairs of earlier tasks, and reads neither the business rules nor the data.

Code is matched by structure: names and strings become placeholders. `benchmarks.synthesis` writes the memory file.
"""

import difflib
import json
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from compression import zstd
from functools import cache
from pathlib import Path
from typing import Any

import apsw

from pipeline_doctor.engines.registry import PANDAS
from pipeline_doctor.schemas import Observation

type RecallMemory = Mapping[str, str]
"""The structure of a stage or line, to the structure that it most often had once repaired, where that differs."""

MEMORY_PATH = Path(__file__).with_name("recall_memory.json.zst")
NAME_PATTERN = re.compile(r"""(?<![\w.])(?:[a-z]\w*\.)?[A-Za-z_]\w*(?![\w(=])|"[^"\n]*"|'[^'\n]*'""")
PLACEHOLDER_PATTERN = re.compile(r"§(\d+)")
NOTICE_PATTERN = re.compile(r"(v\d+\.\d+).*?`(\w+)\.(\w+)`")
CORRECTIONS_BY_DTYPE = {"float64": "{} / 100", "int64": "{} - 1"}


def abstract_code(code: str, names: list[str]) -> str:
    """Replace each name and string in `code` with its index in `names`, to which new ones are appended."""

    def replace_name(match: re.Match[str]) -> str:
        name = match[0]
        if keyword.iskeyword(name) or name.upper() in apsw.keywords or name.startswith(("pd.", "np.")):
            return name
        if name not in names:
            names.append(name)
        return f"§{names.index(name)}"

    return NAME_PATTERN.sub(replace_name, code)


def learn_repairs(stages: Iterable[tuple[str, str]]) -> RecallMemory:
    """`stages` holds the code of each stage of earlier tasks, before and after the reference repair."""
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for before, after in stages:
        pairs = [(before, after)]
        old_lines, new_lines = before.splitlines(), after.splitlines()
        for _, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(
            None, old_lines, new_lines
        ).get_opcodes():
            if old_end - old_start == new_end - new_start:
                pairs += zip(old_lines[old_start:old_end], new_lines[new_start:new_end], strict=True)
        for old, new in pairs:
            structure, repaired = _abstract_repair(old.strip(), new.strip())
            outcomes[structure][repaired] += 1
    majorities = {structure: counts.most_common(1)[0][0] for structure, counts in sorted(outcomes.items())}
    return {structure: repaired for structure, repaired in majorities.items() if repaired != structure}


def _abstract_repair(old: str, new: str) -> tuple[str, str]:
    """A name that only `new` holds is remembered as it is."""
    names: list[str] = []
    structure = abstract_code(old, names)
    known_count = len(names)
    repaired = abstract_code(new, names)
    return structure, PLACEHOLDER_PATTERN.sub(
        lambda match: match[0] if int(match[1]) < known_count else names[int(match[1])], repaired
    )


@cache
def load_memory() -> RecallMemory:
    memory: RecallMemory = json.loads(zstd.decompress(MEMORY_PATH.read_bytes()))
    return memory


def recall_repairs(observation: Observation, memory: RecallMemory) -> list[dict[str, Any]]:
    """Return a `submit_fix` for each stage that `memory`, or a keyword rule on the notices, would change."""
    actions = []
    for stage in observation.pipeline_stages:
        code = _recall_text(stage.code, memory)
        if code == stage.code:
            code = "\n".join(_recall_text(line, memory) for line in code.split("\n"))
        if stage.engine == PANDAS:
            code = _correct_first_notice(observation, stage.inputs) + code
        if code != stage.code:
            actions.append({"action_type": "submit_fix", "stage_id": stage.stage_id, "fixed_code": code})
    return actions


def _recall_text(text: str, memory: RecallMemory) -> str:
    names: list[str] = []
    repaired = memory.get(abstract_code(text.strip(), names))
    if repaired is None:
        return text
    return text.replace(text.strip(), PLACEHOLDER_PATTERN.sub(lambda match: names[int(match[1])], repaired))


def _correct_first_notice(observation: Observation, inputs: list[str]) -> str:
    """Return code that applies the usual correction to the first numeric column that a notice names."""
    log = next((name for name in inputs if name.endswith("_installs")), None)
    if log is None or inputs[0] not in observation.tables:
        return ""
    dtypes = observation.tables[inputs[0]].columns
    device = next(iter(observation.tables[log].columns))
    for release, _, column in NOTICE_PATTERN.findall("\n".join(observation.documents.values())):
        if (correction := CORRECTIONS_BY_DTYPE.get(dtypes.get(column, ""))) and "synced_at" in dtypes:
            return (
                f'log = {log}.assign(at=pd.to_datetime({log}["first_seen_at"])).sort_values("at")\n'
                'df = df.sort_values("synced_at", ignore_index=True)\n'
                f'ran = pd.merge_asof(df.assign(at=pd.to_datetime(df["synced_at"])), log, on="at", by="{device}")\n'
                f'df["{column}"] = df["{column}"].mask(ran["software_release"] == "{release}", '
                f"{correction.format(f'df["{column}"]')})\n{inputs[0]} = df\n"
            )
    return ""

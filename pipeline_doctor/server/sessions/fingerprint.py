"""The digest that shows whether a task id and seed still give the task that a session started with."""

from hashlib import blake2b

from pipeline_doctor.env.documents import get_documents
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.tasks.catalog import GENERATED_ID_PATTERN, TASK_VERSION
from pipeline_doctor.tasks.custom.fingerprint import compute_fingerprint
from pipeline_doctor.tasks.task import Task


class TaskFingerprinter:
    def __init__(self, tasks: TaskLoader) -> None:
        self._salt = tasks.salt
        self._tier_json = {name: tier.model_dump_json() for name, tier in tasks.tiers.items()}
        self._pipeline_digests = {
            name: compute_fingerprint(provider.pipeline) for name, provider in tasks.custom_providers.items()
        }

    def compute_digest(self, task: Task) -> str:
        """Session logs store the result, so its inputs may change only together with `TASK_VERSION`."""
        generated_id = GENERATED_ID_PATTERN.fullmatch(task.id)
        parts = (
            TASK_VERSION,
            generated_id
            and (self._salt, self._pipeline_digests.get(generated_id[1]), self._tier_json[generated_id[2]]),
            task.max_steps,
            task.ticket,
            get_documents(task),
            [(stage.id, stage.inputs, stage.code) for stage in task.stages],
            [(name, source.row_count, source.dtypes) for name, source in task.visible_tables.items()],
        )
        return blake2b(ascii(parts).encode(), digest_size=16).hexdigest()

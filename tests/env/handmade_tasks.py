"""Environments for tasks that a test derives from a classic task, which is cheaper than generating one."""

from dataclasses import replace
from types import SimpleNamespace

from pipeline_doctor import Environment
from pipeline_doctor.tasks.cache import TaskLoader


def create_environment(**task_fields):
    task = replace(TaskLoader().get_task("dtype_cast_failure"), **task_fields)
    return Environment(tasks=SimpleNamespace(get_task=lambda *_: task))

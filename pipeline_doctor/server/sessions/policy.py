"""What the operator's settings withhold from callers."""

from hmac import compare_digest

from pipeline_doctor.schemas import Feedback, Grade
from pipeline_doctor.server.errors import ForbiddenError
from pipeline_doctor.server.settings import ServerSettings
from pipeline_doctor.tasks.catalog import is_test_task


def check_feedback(settings: ServerSettings, task_id: str, feedback: Feedback | None) -> None:
    if feedback == "live" and is_test_task(task_id) and not settings.open_test_split:
        raise ForbiddenError("the test split has final feedback only, unless the operator passes --open-test-split")


def is_review_allowed(settings: ServerSettings, review_key: str | None) -> bool:
    """Return whether a caller that sent `review_key` may read expected rows, which reveal a task's answer."""
    if settings.review is not None:
        return settings.review
    if settings.review_key is None or review_key is None:
        return False
    return compare_digest(review_key.encode(), settings.review_key.get_secret_value().encode())


def is_review_possible(settings: ServerSettings, task_id: str) -> bool:
    """Return whether any caller may read the expected rows of `task_id`."""
    is_enabled = settings.review_key is not None if settings.review is None else settings.review
    return is_enabled and not is_test_task(task_id)


def check_review(settings: ServerSettings, task_id: str, review_key: str | None) -> None:
    if is_test_task(task_id):
        raise ForbiddenError("expected rows are never shown for the test split")
    if not is_review_allowed(settings, review_key):
        raise ForbiddenError("this server shows no expected rows to this caller, unless the operator passes --review")


def redact_grade(settings: ServerSettings, grade: Grade) -> Grade:
    if is_test_task(grade.task_id) and not settings.open_test_split:
        return grade.model_copy(update={"fault_kinds": None, "fault_families": None})
    return grade

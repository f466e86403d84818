"""Exceptions that are raised and handled while a task is built."""

from pipeline_doctor.errors import PipelineDoctorError


class CandidateRejectedError(PipelineDoctorError):
    """The sampled pipeline, data or faults would not give a fair task. The builder retries with another sample."""

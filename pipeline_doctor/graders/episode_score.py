"""Converts an assessment to an episode's score: the efficiency multiplier, the comment bonus and the upper bound."""

import re
from collections.abc import Collection, Sequence

from pipeline_doctor.graders.assessment import Assessment
from pipeline_doctor.schemas import Comment, EfficiencyIndicator, FixAttempt

SOLVED_SCORE = 1.0
MAX_UNSOLVED_SCORE = 0.9
MAX_COMMENT_BONUS = 0.05
MIN_EFFICIENCY = 0.85


def compute_episode_score(
    assessment: Assessment,
    *,
    comments: Sequence[Comment],
    fix_attempts: Sequence[FixAttempt],
    stage_ids: Collection[str],
    faulty_stage_ids: Collection[str],
    max_steps: int,
) -> float:
    """Return the score, from 0 to 1, of an episode on a task that has faults."""
    if assessment.is_correct:
        return SOLVED_SCORE
    diagnosed_ids, mentioned_ids = _find_mentioned_stages(comments, fix_attempts, stage_ids)
    # Each healthy stage that a comment mentions increases the denominator.
    candidate_count = max(len(mentioned_ids.union(faulty_stage_ids)), 1)
    bonus = MAX_COMMENT_BONUS * len(diagnosed_ids & assessment.repaired_stage_ids) / candidate_count
    # The multiplier depends on the step of the last change, so read-only actions after it cost nothing.
    efficiency = _compute_efficiency(fix_attempts[-1].step if fix_attempts else 0, max_steps)
    score = assessment.credit + assessment.structural_credit * efficiency + bonus
    return min(max(score, 0.0), MAX_UNSOLVED_SCORE)


def compute_false_alarm_score(assessment: Assessment, *, is_finished: bool) -> float:
    """Return the score on a task with no fault: 1 if the agent sent `finish` with every table correct, else 0."""
    return SOLVED_SCORE if is_finished and assessment.is_correct else 0.0


def get_efficiency_indicator(step_count: int, max_steps: int) -> EfficiencyIndicator:
    """Classify the share of `max_steps` that is used: up to 50%, up to 80%, or more."""
    if step_count <= max_steps / 2:
        return "optimal"
    return "good" if step_count <= 0.8 * max_steps else "slow"


def _compute_efficiency(step: int, max_steps: int) -> float:
    """Return 1 for the first half of `max_steps`, then decrease linearly to `MIN_EFFICIENCY`."""
    return 1.0 - (1.0 - MIN_EFFICIENCY) * max(0.0, 2 * step / max_steps - 1)


def _find_mentioned_stages(
    comments: Sequence[Comment], fix_attempts: Sequence[FixAttempt], stage_ids: Collection[str]
) -> tuple[set[str], set[str]]:
    """Return the ids of the stages mentioned before their first fix attempt, and those of all mentioned stages."""
    first_fix_steps = {attempt.stage_id: attempt.step for attempt in reversed(fix_attempts)}
    diagnosed_ids = set()
    mentioned_ids = set()
    for comment in comments:
        for name in [comment.stage_id] if comment.stage_id else re.findall(r"\w+", comment.comment):
            if name in stage_ids:
                mentioned_ids.add(name)
                if name not in first_fix_steps or comment.step < first_fix_steps[name]:
                    diagnosed_ids.add(name)
    return diagnosed_ids, mentioned_ids

"""Reward logic: repair and rubric graders, episode score and table comparison."""

"""Assigns tasks to the rollouts of a GRPO trainer that has no dataset, so that each group shares one."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True, kw_only=True)
class GroupSchedule:
    """TRL splits a generation batch into one contiguous slice for each process, and resets its rollouts in order."""

    group_size: int
    rollouts_per_process: int
    process_count: int
    process_index: int

    @classmethod
    def from_training_args(cls, args: Any) -> Self:
        """Read a `GRPOConfig`. The ranks of a tensor parallel group get the same slice, so they count as one."""
        tensor_parallel_size = args.parallelism_config.tp_size if args.parallelism_config else 1
        return cls(
            group_size=args.num_generations,
            rollouts_per_process=args.generation_batch_size // args.world_size,
            process_count=args.world_size // tensor_parallel_size,
            process_index=args.process_index // tensor_parallel_size,
        )

    def get_group_index(self, reset_index: int) -> int:
        """Return the index, over all processes and batches, of the group of this process's reset `reset_index`."""
        batch_index, offset = divmod(reset_index, self.rollouts_per_process)
        slice_index = batch_index * self.process_count + self.process_index
        return (slice_index * self.rollouts_per_process + offset) // self.group_size

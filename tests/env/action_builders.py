"""Builders for the core actions."""

FINISH = {"action_type": "finish"}


def build_fix(stage_id, code):
    return {"action_type": "submit_fix", "stage_id": stage_id, "fixed_code": code}


def build_query(code, engine="pandas"):
    return {"action_type": "query", "engine": engine, "code": code}


def build_inspect(stage_id, **options):
    return {"action_type": "inspect_data", "stage_id": stage_id, **options}


def build_comment(stage_id):
    return {"action_type": "add_comment", "stage_id": stage_id, "comment": "The fault is here."}


def collect_rewards(env, actions):
    return [env.step(action)[1] for action in actions]


def get_stage_code(observation, stage_id):
    return next(stage.code for stage in observation.pipeline_stages if stage.stage_id == stage_id)

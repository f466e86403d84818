"""A cross-validated text classifier, for showing that wording or code does not predict a label."""

import re
from collections.abc import Sequence

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

TOKEN_PATTERN = re.compile(r"[A-Za-z]+|\d+|[<>=!]=?|\S")


def compute_auc(texts: Sequence[str], labels: Sequence[bool], task_ids: Sequence[str]) -> tuple[float, float]:
    """Return the AUC of logistic regression on word 1- and 2-grams: within tasks, and over all texts pooled.

    Folds never split a task. Within a task, the AUC is the chance that a positive text outranks a negative one.
    """
    model = make_pipeline(
        TfidfVectorizer(tokenizer=TOKEN_PATTERN.findall, token_pattern=None, ngram_range=(1, 2), min_df=2),
        LogisticRegression(max_iter=500),
    )
    scores = cross_val_predict(model, texts, labels, groups=task_ids, cv=GroupKFold(5), method="decision_function")
    by_task: dict[str, tuple[list[float], list[float]]] = {}
    for task_id, label, score in zip(task_ids, labels, scores, strict=True):
        by_task.setdefault(task_id, ([], []))[label].append(score)
    wins = [
        (positive > negative) + (positive == negative) / 2
        for negatives, positives in by_task.values()
        for negative in negatives
        for positive in positives
    ]
    return sum(wins) / len(wins), roc_auc_score(labels, scores)

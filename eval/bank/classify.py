"""Subject, topic and knowledge points on the scraped bank, less its near-duplicates."""

from typing import Any

from eval.baidu import baidu_questions, distinct
from eval.bank.data import timed
from eval.data import data_folder
from gaokao_qa.bank import measure_labels


def run() -> dict[str, Any]:
    """Questions that share half of their wording count as one, which is stricter than `dedupe`."""
    questions = baidu_questions(data_folder())
    kept = distinct(questions)
    report, time = timed(lambda: measure_labels(kept))
    for figures in report.values():
        figures["labels"] = {name: it["f1"] for name, it in figures.get("labels", {}).items()}
        figures["confusion"] = [" ".join(map(str, row)) for row in figures.get("confusion", [])]
    return {"questions": len(questions), "distinct": len(kept), **report, "time": time}

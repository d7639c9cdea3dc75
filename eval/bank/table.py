"""The figures of results/bank.json, as the table of docs/bank.md."""

from collections.abc import Iterator
from typing import Any

from eval.docs import fill

Row = tuple[str, str, str]  # the measure, our result and a baseline's


def _similar(figures: Any) -> Iterator[Row]:
    math, history, types = figures["math23k"], figures["history"], figures["problem_types"]
    yield (
        f"Precision@5 for the same equation template: {math['queries']:,} Math23K validation problems against "
        f"{math['bank']:,} training ones, from text alone; weights chosen on the latter",
        f"{math['fused_p5']:.3f}",
        f"{max(math['plain_tfidf_p5'].values()):.3f}, the best of three plain TF-IDFs",
    )
    yield (
        f"Precision@5 for a shared knowledge point: {history['queries']} of {history['bank']:,} history questions, "
        "starter index",
        f"{history['text_and_concepts_p5']:.3f}",
        f"{history['text_p5']:.3f} without concepts",
    )
    yield (
        f"Precision and recall of problem types, on the {types['typed_questions']} TAL-SCQ5K questions whose "
        "knowledge route names one",
        "{precision:.2f}, {recall:.2f}".format_map(types["rules_then_classifier"]),
        "{precision:.2f}, {recall:.2f} by rules alone".format_map(types["rules"]),
    )


def _dedupe(figures: Any) -> Iterator[Row]:
    scale, math = figures["scale"], figures["math23k"]
    yield (
        f"The command on {scale['questions']:,} questions: {scale['real']:,} scraped, {scale['planted']:,} retyped "
        "copies of those, the rest spliced from pieces",
        f"{scale['wall_s']:.0f} s, {scale['peak_mb']} MB",
        "",
    )
    found = f"{scale['planted_found']:.1%}"
    yield "Retyped copies found (new source, order and script; 5% of the stem dropped)", found, ""
    yield (
        "Math23K pairs that have the same answer, with answers hidden; the rule for variants was drawn up on these",
        "{same_answer:.0%} of {pairs:,} duplicates".format_map(math["duplicates"]),
        "{same_answer:.0%} of {pairs:,} variants".format_map(math["variants"]),
    )


def _difficulty(figures: Any) -> Iterator[Row]:
    for name, label in (("cmath", "CMATH's grade"), ("tal_scq5k", "TAL-SCQ5K's level")):
        it = figures[name]
        low, high = it["interval_95"]
        yield (
            f"Spearman with {label}, 5-fold, on the {it['scored']:,} of {it['questions']:,} problems not used to "
            "choose the penalty",
            f"{it['spearman']:.2f} (95% interval {low:.2f}-{high:.2f})",
            f"{it['length_alone']:.2f} by length",
        )
    changes = ("larger_numbers", "rare_characters")
    raised = (sum(it["scores_raised_by"][change] for it in figures.values()) for change in changes)
    yield (
        "Of all their scores, how many rise with larger numbers; with rare characters",
        "; ".join(map(str, raised)),
        "",
    )


def _classify(figures: Any) -> Iterator[Row]:
    subject, micro_and_macro = figures["subject"], "{f1:.2f}, {macro_f1:.2f}"
    yield (
        f"Subject accuracy ({len(subject['labels'])} subjects): 70/30 split of the de-duplicated scraped bank, "
        f"{subject['tested']:,} tested, from stem and options; settings chosen on training questions",
        f"{subject['f1']:.1%}",
        "",
    )
    topic = figures["topic"]
    yield f"Topic F1 ({len(topic['labels'])} topics), micro and macro", micro_and_macro.format_map(topic), ""
    yield "Knowledge-point F1, micro and macro", micro_and_macro.format_map(figures["knowledge_points"]), ""


def _assemble(figures: Any) -> Iterator[Row]:
    ours, drawn = figures["solver"], figures["random"]
    yield (
        f"3 papers of 50 from 10,000 scraped questions, with made-up types and times: median of {figures['seeds']} "
        "seeds, de-duplication included, reading and writing not",
        f"{figures['time']['wall_s']['median']:.1f} s",
        "",
    )
    yield (
        f"Papers that meet every goal ({figures['topics']} topics, difficulty, minutes, theme)",
        f"{ours['papers_meeting']['all']:.0%}",
        f"{drawn['papers_meeting']['all']:.0%} of {figures['draws']:,} random sets",
    )
    yield (
        "Sets of three free of near-duplicates",
        f"{ours['sets_without_near_duplicates']:.0%}",
        f"{drawn['sets_without_near_duplicates']:.0%} of random sets",
    )


_ROWS = {
    "similar": _similar,
    "dedupe": _dedupe,
    "difficulty": _difficulty,
    "classify": _classify,
    "assemble": _assemble,
}


def tabulate(results: dict[str, Any]) -> None:
    """Fill in the docs."""
    rows = [(tool, *row) for tool, rows_of in _ROWS.items() for row in rows_of(results[tool])]
    fill("bank.md", "measured", [("Tool", "Measure", "Result", "Baseline"), *rows])

"""An evaluation's figures as tables of text, for the terminal, the report and the docs."""

from typing import Any

Table = list[list[str]]
_SHOWN_K = (1, 2, 3, 6, 10, 20, 40)


def with_interval(figures: dict[str, Any]) -> str:
    """An accuracy in percent."""
    low, high = figures["interval"]
    return f"{100 * figures['accuracy']:.1f} ({100 * low:.1f}–{100 * high:.1f})"


def signed_interval(figures: dict[str, Any]) -> str:
    """A paired difference in points."""
    low, high = figures["interval"]
    return f"{100 * figures['gain']:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def tables(figures: dict[str, Any]) -> dict[str, Table]:
    """Each table that there are figures for, by its caption."""
    methods, paper = figures["methods"], figures.get("paper", {})
    found = {
        "Accuracy, % (95% interval)": _accuracy(methods) if methods else [],
        "Paired differences, points (McNemar's exact test)": _differences(figures["comparisons"]),
        "Confidence": _confidence(methods),
    }
    if gold := figures.get("gold"):
        lacking = f"the index lacks {gold['missing']} of {gold['titles']} gold titles"
        found[f"Page retrieval on {gold['questions']} questions; {lacking}"] = _retrieval(figures)
        found["Paired differences in page F, points (t-test)"] = _differences(figures["retrieval_comparisons"])
    found["Page F at k, by filter"] = _f_at_k(paper.get("f_by_k", {}))
    scores = ([name, with_interval(it)] for name, it in paper.get("scores", {}).items())
    found["The paper's scores, % (95% interval)"] = [["score", "accuracy"], *scores]
    return {caption: rows for caption, rows in found.items() if len(rows) > 1}


def _confidence(methods: dict[str, Any]) -> Table:
    table = [["method", "calibration error", "Brier", "Brier of a constant", "statuses"]]
    for name, it in methods.items():
        if calibration := it.get("calibration"):
            cells = [f"{calibration[part]:.3f}" for part in ("error", "brier", "constant_brier")]
            table.append([name, *cells, _counts(it["status"])])
    return table


def _retrieval(figures: dict[str, Any]) -> Table:
    depth, columns = figures["gold"]["depth"], figures["methods"] | figures["runs"]
    kept = f"first {depth} pages" if depth else "pages kept"
    rows = {f"{name}, {kept}": it["retrieval"] for name, it in columns.items() if "retrieval" in it}
    rows |= {f"paper, {name}, unfiltered": it for name, it in figures.get("paper", {}).get("retrieval", {}).items()}
    body = ([name, *(f"{value:.3f}" for value in it.values())] for name, it in rows.items())
    return [["retrieval", "P", "R", "F"], *body]


def _f_at_k(curves: dict[str, list[float]]) -> Table:
    body = ([name, *(f"{curve[k - 1]:.3f}" for k in _SHOWN_K)] for name, curve in curves.items())
    return [["filter", *(f"k={k}" for k in _SHOWN_K)], *body]


def _differences(comparisons: list[dict[str, Any]]) -> Table:
    body = ([it["first"], it["second"], signed_interval(it), f"{it['p']:.2g}"] for it in comparisons)
    return [["method", "against", "gain (95% interval)", "p"], *body]


def _accuracy(methods: dict[str, Any]) -> Table:
    first = next(iter(methods.values()))
    rows = {"all": list(methods.values())}
    for by in ("set", "subject", "type", "logic"):
        for value, figures in first.get(f"by_{by}", {}).items():
            if figures["questions"] < first["questions"]:
                rows[f"{by}: {value}"] = [it[f"by_{by}"][value] for it in methods.values()]
    body = ([name, str(cells[0]["questions"]), *map(with_interval, cells)] for name, cells in rows.items())
    return [["questions", "n", *methods], *body]


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())

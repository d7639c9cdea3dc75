"""What the web page and the exported papers say about answers, in Chinese."""

from collections.abc import Sequence
from pathlib import PurePath

from gaokao_qa.answer import Answer, Evidence, Stance
from gaokao_qa.common.subjects import SUBJECT_NAMES
from gaokao_qa.explain.keycheck import Checked, Verdict, measured, tally
from gaokao_qa.index.page import STARTER, WIKIPEDIA

VERDICTS: dict[Verdict, str] = {
    "flagged": "建议复核",
    "differs": "不一致，多半是系统答错",
    "agrees": "与原答案一致",
    "unchecked": "未核对",
    "no_key": "",
}
STANCES: dict[Stance, str] = {"supports": "支持", "refutes": "否定", "background": "相关"}
_SOURCES = {STARTER.name: "模型撰写", WIKIPEDIA.name: "维基百科"}
_STATUSES = {
    "no_evidence": "没有找到依据来证实这一选择，请核对。",
    "needs_figure": "此题要看图表，而系统只能读文字，这只是猜测。",
    "unsupported": "所选方法不回答这类题。",
    "failed": "阅读模型没有给出可用的回答。",
}


def source_name(source: str) -> str:
    """A source as readers know it."""
    return _SOURCES.get(source, source)


def index_name(index: str) -> str:
    """An index without its folders."""
    return "内置资料（模型撰写）" if index == "starter" else PurePath(index).name


def cited(evidence: Evidence) -> str:
    """Evidence on one line, with its credit."""
    credits = filter(None, [source_name(evidence.source), evidence.url, evidence.url and evidence.licence])
    return f"{' '.join(evidence.text.split())}（《{evidence.title}》，{'，'.join(credits)}）"


def bearing(evidence: Evidence) -> str:
    """What evidence does, and to which options or statements: 支持 B."""
    return f"{STANCES[evidence.stance]} {'、'.join(evidence.about)}".strip()


def subject_name(answer: Answer) -> str:
    """The subject as given or recognised."""
    return SUBJECT_NAMES.get(answer.subject or "", answer.subject or "")


def choice(answer: Answer) -> str:
    """The option chosen, and how firmly."""
    if answer.answer is None:
        return "未作答"
    return f"系统选 {answer.answer}，{'把握' if answer.decided_by else '得分占比'} {answer.confidence:.0%}"


def cautions(answer: Answer) -> list[str]:
    """What a reader should know before trusting this answer."""
    notes = [
        (answer.status in _STATUSES and not answer.is_borne_out_by_key, _STATUSES.get(answer.status, "")),
        (answer.status == "ok" and answer.is_unsure, "把握不足一半，系统的选择不可靠。"),
        (answer.status == "ok" and answer.decided_by == "wording", "起决定作用的是选项的措辞，而不是依据。"),
        (answer.kind == "negative", "此题要选不成立的一项。"),
    ]
    return [note for applies, note in notes if applies]


def reasons(answer: Answer) -> str:
    """A reader's explanation. For an unanswered question, `cautions` gives the reason."""
    return answer.explanation or "" if answer.scores and answer.kind != "math" else ""


def summary(paper: Sequence[Checked]) -> str:
    """The counts of a paper."""
    counts = tally(paper)
    if counts["no_key"] == len(paper):
        return f"共 {len(paper)} 题"
    names = VERDICTS.copy()
    names.update({"differs": "不一致但不足以质疑", "no_key": "没有原答案"})
    return f"共 {len(paper)} 题：" + "，".join(f"{counts[it]} 题{name}" for it, name in names.items() if counts[it])


def notices(paper: Sequence[Checked]) -> list[str]:
    """What holds for the whole paper."""
    answers, figures = [item.answer for item in paper], measured(paper[0].answer.method if paper else "")
    setting = "默认设置" if figures.reader == "none" else f"阅读模型 {figures.reader}"
    has_shares = any(answer.scores and not answer.decided_by for answer in answers)
    notes = [
        (
            any(item.verdict not in ("no_key", "unchecked") for item in paper),
            "“建议复核”多数是误报，没被标出也不保证正确。"
            f"在 {figures.questions} 道高考历史题中故意改错 {figures.planted_rate:.0%} 的答案，"
            f"查出了其中的 {figures.recall:.0%}；正确答案有 {figures.false_alarm_rate:.1%} 被误标，"
            f"被标出的题只有 {figures.precision:.0%} 确实有错（{setting}，内置资料）。",
        ),
        (has_shares, "这种方法的百分比只是得分占比，不是答对的概率，因此不用来核对答案。"),
    ]
    return [note for applies, note in notes if applies] + source_notices(answers)


def source_notices(answers: Sequence[Answer]) -> list[str]:
    """What any reader of the citations should know."""
    is_model_written = any(evidence.source == STARTER.name for answer in answers for evidence in answer.evidence)
    return ["标有“模型撰写”的依据由语言模型写成，未经专家审订，引用前请核对教材。"] if is_model_written else []

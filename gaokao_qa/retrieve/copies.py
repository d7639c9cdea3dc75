"""A solved bank in the index may hold the very question asked, with its key. No method reads that page."""

from collections.abc import Iterable, Sequence

from gaokao_qa.index.corpus import Corpus
from gaokao_qa.text import fold, han_runs, squeeze

_DISTINCTIVE = 10  # sequences; a shorter stem, such as 下列说法正确的是, is shared by different questions


def own_copies(index: Corpus, stem: str, claims: Sequence[str], pages: Iterable[int]) -> set[int]:
    """The bank pages that open with half of this stem, or if it is short, with all of it and one of its claims."""
    if all(source.kind != "bank" for source in index.sources):
        return set()
    runs, whole = han_runs(fold(stem)), squeeze(fold(stem))
    squeezed = [squeeze(fold(claim)) for claim in claims]

    def is_copy(page: int) -> bool:
        opening = squeeze(index.folded(page).partition("\n")[0])
        if len(runs) >= _DISTINCTIVE:
            return 2 * len(runs & han_runs(opening)) >= len(runs)
        return whole in opening and any(claim in opening for claim in squeezed)

    return {page for page in set(pages) if index.page(page).source.kind == "bank" and is_copy(page)}

from hypothesis import given
from hypothesis import strategies as st

from gaokao_qa.text import cut, fold, segment, sentence_spans


def test_scripts_widths_and_cases_fold_together():
    assert fold("「乾隆」後的ＧＤＰ與著作") == fold("“乾隆”后的gdp与著作")
    assert segment("鴉片戰爭，爆發") == ["鸦片战争", "爆发"]
    assert fold("乾隆") in segment("乾隆在位")


@given(st.text() | st.text("歷史乾著瞭裏麵İßＡ，\n"))
def test_folding_keeps_offsets_and_is_stable(text):
    folded = fold(text)
    assert len(folded) == len(text) and fold(folded) == folded and "".join(cut(folded)) == folded


def test_sentences_keep_their_closing_quotation_mark():
    text = "他说：“好。”然后走了！\n标题"
    assert [text[a:b] for a, b in sentence_spans(text, 0, len(text))] == ["他说：“好。”", "然后走了！", "标题"]

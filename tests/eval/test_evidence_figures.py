from eval.evidence import code_of, figures, read_labels, write_sheets
from gaokao_qa import Question

PLAIN = Question("问", {"A": "甲", "B": "乙"}, "p", "B")
COMBINED = Question("问①子②丑③寅", {"A": "①②", "B": "②③"}, "c", "A")


def item(option, text, **more):
    return {"option": option, "title": "题", "text": text, **more}


def test_blind_sheets_become_figures(tmp_path):
    run = {
        "p": {
            "status": "ok",
            "answer": "A",
            "evidence": [item("A", "一", stance="supports"), item("B", "二", stance="background")],
        },
        "c": {"status": "ok", "answer": "A", "evidence": [item("A", "三")]},
    }
    write_sheets([PLAIN, COMBINED], [run, run], tmp_path, 1)
    sheet = (tmp_path / "sheet-1.txt").read_text("utf-8")
    assert "background" not in sheet and sheet.count("《题》") == 3
    said = {code_of(PLAIN, "一"): "y - A", code_of(PLAIN, "二"): "n - -", code_of(COMBINED, "三"): "y ① ③"}
    (tmp_path / "labels-1.txt").write_text("\n".join(map(" ".join, said.items())), "utf-8")
    found = figures([PLAIN, COMBINED], run, read_labels(tmp_path))
    assert found["Citations on topic"] == [2, 3]
    assert found["`supports` right"] == found["Questions with evidence for the key"] == [1, 2]

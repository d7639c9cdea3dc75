import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    ("package", "importers"),
    [
        ("index_build", ["index_build", "gaokao_qa/cli"]),
        ("gaokao_qa.bank", ["gaokao_qa/bank", "gaokao_qa/cli"]),
        ("gaokao_qa.web", ["gaokao_qa/web", "gaokao_qa/cli"]),
        ("gaokao_qa.cli", ["gaokao_qa/cli", "gaokao_qa/__main__.py"]),
        (r"gaokao_qa.(retrieve|explain|score|methods|engine|solver)", ["gaokao_qa"]),
        ("eval", []),
        ("pickle", []),
    ],
)
def test_imports_run_one_way(package, importers):
    sources = [*ROOT.glob("gaokao_qa/**/*.py"), *ROOT.glob("index_build/**/*.py")]
    found = [path for path in sources if re.search(rf"(?m)^\s*(from|import) {package}\b", path.read_text("utf-8"))]
    assert sources and [path for path in found if not any(path.is_relative_to(ROOT / it) for it in importers)] == []


def test_links_in_the_docs_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))]
    assert links and [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []

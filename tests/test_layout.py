import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
WRONG_IMPORTS = {
    "gaokao_qa/index/wrong.py": "from gaokao_qa import engine",
    "gaokao_qa/solver/first.py": "from . import second",
    "gaokao_qa/solver/second.py": "def late():\n    from . import first",
    "index_build/wrong.py": "import gaokao_qa.methods",
    "gaokao_qa/web/wrong.py": "import index_build.builder",
    "gaokao_qa/cli/wrong.py": "import eval.data",
}


def lint_imports(folder):
    """Checks the packages in a folder against the contracts in .importlinter."""
    script = "from importlinter.cli import lint_imports_command; lint_imports_command()"
    command = [sys.executable, "-X", "utf8", "-c", script, "--no-cache", ROOT / ".importlinter"]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def test_imports_keep_the_contracts():
    run = lint_imports(ROOT)
    assert run.returncode == 0, run.stdout + run.stderr


def test_wrong_imports_break_every_contract(tmp_path):
    for package in ("gaokao_qa", "index_build"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__", "*.npz"))
    for name, source in WRONG_IMPORTS.items():
        (tmp_path / name).write_text(source)
    run = lint_imports(tmp_path)
    assert run.returncode == 1 and "Contracts: 0 kept" in run.stdout, run.stdout
    assert "gaokao_qa.index is not allowed to import gaokao_qa.engine" in run.stdout
    assert "No cycles are allowed in gaokao_qa.solver" in run.stdout


def test_links_in_the_docs_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))]
    assert links and [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []

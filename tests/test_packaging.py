"""The wheel, and an install from git, each answer the example outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
pytestmark = pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")


def uv(*arguments):
    subprocess.run(["uv", "--quiet", *map(str, arguments)], check=True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_answers(origin, tmp_path):
    if origin == "wheel":
        uv("build", "--wheel", ROOT, "--out-dir", tmp_path)
    elif not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    site = tmp_path / "site"
    source = next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}")
    uv("pip", "install", "--no-deps", "--python", sys.executable, "--target", site, source)
    assert {path.name for path in site.iterdir() if "." not in path.name} == {"bin", "gaokao_qa", "index_build"}
    script = "import gaokao_qa.cli as cli, sys; print(cli.__file__, file=sys.stderr); cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "answer", ROOT / "examples/question.json", "--json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.stderr.startswith(str(site)) and json.loads(done.stdout)["answer"] == "C"
    assert "下列" in next(tmp_path.glob("cache/**/stopwords.txt")).read_text("utf-8").split()


def test_the_readmes_first_command_does_not_install_torch(tmp_path):
    uv("export", "--frozen", "--project", ROOT, "--no-hashes", "--output-file", listed := tmp_path / "requirements.txt")
    names = {line.partition("==")[0] for line in listed.read_text("utf-8").splitlines()}
    assert "pytest" in names and "torch" not in names

"""A real editor, set up as docs/editors.md says, on a copy of `clevr` with Windows line ends."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dsl
from dsl.loading.paths import SHIPPED

HERE = Path(__file__).parent
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
NEOVIM = shutil.which("nvim", path=PATH)


@pytest.mark.skipif(not NEOVIM, reason="needs Neovim 0.11 or later")
def test_a_session(tmp_path):
    page = (HERE.parents[2] / "docs" / "editors.md").read_text("utf-8")
    (tmp_path / "init.lua").write_text(re.search(r"```lua\n(.*?)```", page, re.S)[1])
    (tmp_path / "clevr").mkdir()
    for file in (SHIPPED / "clevr.cxn", *(SHIPPED / "clevr").iterdir()):
        (tmp_path / file.relative_to(SHIPPED)).write_bytes(
            file.read_bytes().replace(b"\n", b"\r\n")
        )
    homes = {f"XDG_{x}_HOME": str(tmp_path / "home") for x in ("STATE", "CONFIG", "DATA", "CACHE")}
    script = f"lua vim.schedule(function() dofile([[{HERE / 'session.lua'}]]) end)"
    run = subprocess.run(
        [NEOVIM, "--headless", "-n", "-u", "init.lua", "clevr/noun-phrases.cxn", "-c", script],
        cwd=tmp_path,
        env={**os.environ, **homes, "PATH": PATH},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=200,
    )
    seen = json.loads(run.stdout)
    assert "fault" not in seen
    assert seen["unfinished"] == ["((nubmer sg)", "(nubmer sg)"]
    assert seen["finished"] == ["(nubmer sg)"]
    assert seen["test"] == ['"the 𝔡 cube"']
    assert seen["colour"] == "enumMember"
    assert seen["definition"].startswith(":features ((cat preposition)")
    lexicon = (tmp_path / "clevr" / "lexicon.cxn").read_bytes()
    assert b'(("it" noun-phrase) ("its" possessive))\r\n' in lexicon
    assert dsl.load(tmp_path / "clevr.cxn").comprehend("There is a cube; what color is it?")

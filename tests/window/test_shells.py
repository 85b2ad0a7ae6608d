import json
import shutil
import subprocess
import sys

import pytest

from hpst_desktop.workbench.shells import SHELLS, powershell

WORDS = ["it's $(a) `b`", "\u2019; echo c; \u2018", "%PATH% & d", "@e", "-f.g:h", "--", "1e3", "a,b", "*", "i\nj", "C:\\k\\", "é"]  # fmt: skip
ECHO = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:])); sys.exit(len(sys.argv) == 2)"]


@pytest.mark.parametrize(("shell", "program"), [("POSIX shell", "sh"), ("PowerShell", "pwsh")])
def test_every_word_arrives_as_it_is_and_a_failure_ends_the_chain(shell, program, tmp_path):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    text = SHELLS[shell]([[*ECHO, *WORDS], [*ECHO, "fails"], ECHO, ECHO])
    printed = subprocess.run([program, "-c", text], cwd=tmp_path, capture_output=True, text=True).stdout
    assert list(map(json.loads, printed.splitlines())) == [WORDS, ["fails"]]


def test_powershell_gets_its_own_quotes_and_no_word_that_some_version_would_change():
    commands = [["hpst", "info", "C:\\it's $a.vtu", "--step=1"], ["hpst", "prove", "\u2019"]]
    assert powershell(commands).splitlines() == [
        "hpst info 'C:\\it''s $a.vtu' --step=1",
        "if ($LASTEXITCODE -eq 0) { hpst prove '\u2019\u2019' }",
    ]
    for word in ('a" b', "C:\\a b\\", "", "--%"):
        assert powershell([["hpst", word]]).startswith("# PowerShell would change")

import json

import pytest

from sparsegui.cli import main


@pytest.fixture
def run(capsys):
    def run(*words, code=0):
        assert main([*map(str, words), "--json"]) == code
        out, err = capsys.readouterr()
        return json.loads(out) if out else None, err

    return run

import pytest

from kgzsl import KgzslError
from kgzsl._util.cache import cached


def test_a_damaged_cache_names_the_file_and_the_fix(tmp_path, monkeypatch):
    monkeypatch.setenv("KGZSL_CACHE", str(tmp_path))
    (file := tmp_path / "texts.sqlite").write_text("not a database" * 99)
    with pytest.raises(KgzslError, match=r"texts\.sqlite.*Delete it"):
        cached("job", ["a"], lambda new: map(str.encode, new))
    file.unlink()
    assert cached("job", ["a"], lambda new: map(str.encode, new)) == [b"a"]

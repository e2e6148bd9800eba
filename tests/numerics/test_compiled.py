import numba
import pytest

SOURCE = (
    "from dimred.numerics.compiled import kernel\n"
    "@kernel()\ndef shift(x):\n    return x + STEP\n\nSTEP = {}\n"
)


@pytest.fixture
def define(tmp_path, monkeypatch):
    """Defines the kernel afresh, as a new job would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    path = tmp_path / "module.py"

    def run(step=None):
        if step is not None:
            path.write_text(SOURCE.format(step))
        module = {"__name__": __name__}
        exec(compile(path.read_text(), path, "exec"), module)
        return module["shift"]

    return run


def test_jobs_that_compile_different_signatures_each_leave_their_own_code(define):
    first, second = define(1), define()
    assert (first(1), second(0.5)) == (2, 1.5)
    later = define()
    assert (later(0.5), later(1)) == (1.5, 2)
    assert later.stats.cache_hits.total() == 2


def test_an_edited_constant_is_not_served_from_the_cache(define):
    assert define(1)(1) == 2
    assert define(10)(1) == 11


def test_an_edit_of_the_lanes_is_not_served_from_the_cache(define, monkeypatch):
    define(1)(1)
    monkeypatch.setattr("dimred.numerics.compiled._shared_source", lambda: b"edited")
    later = define()
    assert later(1) == 2
    assert not later.stats.cache_hits


def test_a_truncated_cache_file_is_compiled_again(define, tmp_path):
    define(1)(1)
    (file,) = tmp_path.rglob("*.nbc")
    file.write_bytes(file.read_bytes()[:100])
    assert define()(1) == 2


def test_kernels_work_where_no_cache_can_be_written(define, tmp_path, monkeypatch):
    for blocked in ("cache", "__pycache__", "home"):
        (tmp_path / blocked).touch()
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    assert define(1)(1) == 2
    assert not list(tmp_path.rglob("*.nbc"))

from dataclasses import replace

from benchmarks import __main__ as command
from benchmarks.case import OURS, Case, Program, not_below
from benchmarks.publish import END, START, Outcome, read_records, record, write_page, write_records

CASE = Case(
    "toy",
    "A toy",
    tuple,
    (*(Program(name, dict) for name in (OURS, "slow", "fast")), Program("judge", dict, compared=False)),
    speedup=3,
    bars=(not_below("recall", "judge", 0.005),),
)


def outcome(seconds, recall):
    figures = {OURS: (seconds, recall), "slow": (50, 0.1), "fast": (6, 0.1), "judge": (1, 0.5)}
    results = {name: {"seconds": s, "megabytes": 1, "recall": r} for name, (s, r) in figures.items()}
    return Outcome(CASE, record(CASE, results, {}))


def test_the_verdict_is_against_the_fastest_other_program_and_every_bar():
    assert (outcome(2, 0.496).speedup, outcome(2, 0.496).missed) == (3, [])
    assert outcome(2.1, 0.494).missed == ["speed", "recall ≥ that of judge - 0.005"]


def test_only_the_text_between_the_markers_is_replaced(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"before\n{START}\nstale\n{END}\nafter\n")
    write_page(page, [outcome(2, 0.5)])
    text = page.read_text()
    assert text.startswith(f"before\n{START}") and text.endswith(f"{END}\nafter\n")
    assert "stale" not in text
    assert "| A toy | `toy` | 2.00 s | 6.00 s (fast) | **3.00×** | 3× | met |" in text


def test_running_one_case_keeps_other_cases_and_reused_programs_as_stored(tmp_path, monkeypatch):
    store, old = tmp_path / "results.json", outcome(2, 0.5).record
    write_records(store, {"toy": old, "second": old})
    (tmp_path / "benchmarks.md").write_text(START + END)
    monkeypatch.setattr(command, "STORE", store)
    monkeypatch.setattr(command, "DOCS", tmp_path)
    monkeypatch.setattr(command, "all_cases", lambda: {"toy": CASE, "second": replace(CASE, name="second")})
    new = {"seconds": 9, "recall": 0.1}
    monkeypatch.setattr(command, "measure", lambda case, names, scale: dict.fromkeys(names, new))

    command.publish([command.run(CASE, 1, reuse=["judge"])])

    stored = read_records(store)
    assert stored["second"] == old
    assert stored["toy"].results == {OURS: new, "slow": new, "fast": new, "judge": old.results["judge"]}
    assert (stored["toy"].reused, list(stored["toy"].conditions.values())) == (["judge"], [False])

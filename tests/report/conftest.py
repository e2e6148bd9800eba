import pytest

from tests.report.made import report_of, results_for_report, study_config


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    results = results_for_report(folder / "results", study_config(folder))
    (results.root / "report.html").write_text(report_of(results), "utf-8")
    return results


@pytest.fixture(scope="session")
def address(study):
    return (study.root / "report.html").as_uri()

import pytest

from pricing_assets.algorithms import cores


@pytest.fixture(autouse=True, params=["1", "2"])
def threads(request, monkeypatch):
    monkeypatch.setenv(cores.THREADS_VARIABLE, request.param)


@pytest.mark.parametrize("count", [0, 1, 7])
def test_a_pipeline_stores_every_result_in_order(count):
    stored = []

    cores.pipeline(iter(range(count)), lambda number: number * 10, stored.append)

    assert stored == [0, 10, 20, 30, 40, 50, 60][:count]


@pytest.mark.parametrize("failing", ["fetch", "compute", "store"])
@pytest.mark.parametrize("at", [0, 3])
def test_an_error_in_any_stage_of_a_pipeline_reaches_the_caller(failing, at):
    def stage(name):
        def run(number):
            if (name, number) == (failing, at):
                raise OSError(name)
            return number

        return run

    with pytest.raises(OSError, match=failing):
        cores.pipeline(map(stage("fetch"), range(4)), stage("compute"), stage("store"))

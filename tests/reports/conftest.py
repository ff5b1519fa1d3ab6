import pytest
from joblib import parallel_config

from session.record import ledger
from tests.reports.studies import QUICK, add, analysed, kill, on_a_rig

LAPSING = {"beta": 5, "epsilon": 0.2}
HOSTILE = '=1+1 <img src="beside.png"><script>document.title = "ran"</script> $x^2$ 実験'


@pytest.fixture(autouse=True, scope="package")
def in_this_process():
    """Where a warning is an error, and models are loaded once."""
    with parallel_config(n_jobs=1):
        yield


@pytest.fixture(scope="package")
def study_2013(tmp_path_factory):
    """Ten people who count, then one who missed, one who was cut off and one who was excluded."""
    root, name = tmp_path_factory.mktemp("study") / "Études 実験", "collins2013-exp1"
    for model, role in (("cts", "context"), ("sts", "stimulus")):
        own = add(root, name, 5, model, LAPSING | {"alpha": 3, f"{role}_switch_cost": 0.2})
    on_a_rig(own[0], late=[7, 8, 9, 50])
    add(root, name, parameters={"miss_rate": 0.35})
    kill(*add(root, name), after=17)
    (excluded,) = add(root, name)
    ledger.log(root, "exclude", excluded.participant, reason=HOSTILE)
    return analysed(root, models=[*QUICK, "mixture"])


@pytest.fixture(scope="package")
def study_2016(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    shorter = {
        "phases": {"A": {"repetitions": 8}, "B": {"repetitions": 8}, "C": {"repetitions": 4}}
    }
    add(root, "collins2016-eeg", 4, "srl", {"beta": 8, "epsilon": 0.1}, shorter | {"name": "ours"})
    return analysed(root, models=["flat", "frl", "srl"])

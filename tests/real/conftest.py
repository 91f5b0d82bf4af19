import pytest

from solvigil.returns.load import Options, load
from tests.helpers import new_home


@pytest.fixture(scope="session")
def loaded(real, tmp_path_factory):
    def make(pattern, **options):
        home = new_home(tmp_path_factory.mktemp("real"))
        load(home, sorted(real.glob(pattern)), Options(**options))
        return home

    return make


@pytest.fixture(scope="session")
def study(real, loaded):
    folder = real / "kenya-medical"
    lists = {"periods": folder / "quarterly_labels.xls", "register": folder / "register.csv"}
    return loaded("kenya-medical/Medical_quarterly.xls", layout="kenya-medical", **lists)

import pytest

from sparsegui.gui.tabs.start.offers import OFFERS
from sparsegui.gui.tabs.table import TABS

OFFER = {each.symbol: each for each in OFFERS}


@pytest.fixture
def start(window):
    return window.bench.go_to("start")


def test_every_tab_is_offered_and_each_card_leads_to_its_step(window, start):
    assert {each.tab for each in OFFERS} == set(TABS) - {"start"}
    for offer, card in start.cards.items():
        card.click()
        assert window.bench.key == offer.tab and callable(getattr(window.tab, offer.sample))
        assert not offer.step or window.tab.step.title == offer.step


def test_the_thermal_sample_ends_with_temperatures_and_their_evidence(window, start, settle):
    start.samples[OFFER["thermometer"]].click()
    settle()
    assert window.tab.fused.thermogram.celsius.max() == pytest.approx(70, abs=0.5)
    assert window.tab.evidence.residuals.isVisible() and window.tab.evidence.residuals.series


def test_the_sample_to_name_does_not_depend_on_the_one_measured_before(window, start, settle):
    for symbol in ("microscope", "scan-search"):
        window.bench.go_to("start").samples[OFFER[symbol]].click()
        settle()
    assert not any("grains" in each.path.name for each in window.tab.stage.images.frames)


def test_dropped_pictures_wait_for_a_job_and_go_to_it_alone(
    window, start, drop, pair_files, settle
):
    drop(pair_files)
    assert window.bench.key == "start" and "far.png" in start.question.text()
    start.cards[OFFER["sparkles"]].click()
    settle()
    assert [each.path for each in window.bench["denoise"].images.frames] == sorted(pair_files)
    window.bench.go_to("start").cards[OFFER["focus"]].click()
    settle()
    assert window.tab.images.frames == [] and "far.png" not in start.question.text()


def test_a_dropped_table_needs_no_question(window, start, drop, tmp_path):
    (tmp_path / "t.csv").write_text("a,class\n1,x\n2,y\n")
    drop([tmp_path / "t.csv"])
    assert window.bench.key == "collections"


def test_a_recent_project_is_listed_and_opens(window, loaded, pair_files, tmp_path, qtbot):
    window.projects.save(tmp_path / "<b>a & b.sgproj")
    window.projects.new()
    qtbot.wait(1)
    (card,) = window.tab.recent
    assert card.accessibleName() == "<b>a & b"
    card.click()
    qtbot.waitUntil(lambda: window.projects.path is not None)
    assert [each.path for each in window.tab.images.frames] == pair_files

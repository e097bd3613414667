import raterboard
from raterboard.report.raters import OWN, score_shares
from tests.helpers import frame, long_form


def test_a_raters_scores_are_set_beside_everyone_elses():
    report = raterboard.analyse(frame("a P 7; b P 5; c P 5; d P 5; e Q 7; f Q 2"), schemes="sadj")
    shares = score_shares(report.analysis.sitting.items[0], "P")
    assert shares.to_dict() == {"All others": {2: 50, 5: 0, 7: 50}, OWN: {2: 0, 5: 75, 7: 25}}


def test_a_long_scale_is_shown_in_twenty_bands():
    report = raterboard.analyse(long_form(range(100), "P", range(1, 101)), schemes="sadj")
    shares = score_shares(report.analysis.sitting.items[0])["All raters"]
    assert shares.to_dict() == {2.5 + 5 * n: 5 for n in range(20)} | {2.5: 4, 97.5: 6}

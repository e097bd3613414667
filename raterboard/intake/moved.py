"""Examinees of a saved review whom a newer export lists under another centre.

Where ids start again in every centre, they would look like new examinees. The same number with
the same marks is no proof on a short scale, so each rule asks for more.
"""

import pandas as pd

from raterboard.core.arrays import positions_among
from raterboard.intake.values import folded, is_among, read_numbers, spellings_of

_MOST = 0.8
_ENOUGH, _VARIED = 10, 4  # examinees, and different sets of marks among them
_CENTRES = ["centre_saved", "centre_new"]


def moved(
    saved: pd.DataFrame, new: pd.DataFrame, saved_ratings: pd.DataFrame, new_ratings: pd.DataFrame
) -> pd.Series:
    """Their saved ids, by their new ones. The first two tables give each id, `typed` and centre."""
    saved, new = saved.drop_duplicates("id"), new.drop_duplicates("id")
    saved = saved.assign(is_here=is_among(saved["id"], new["id"]))
    new = new[~is_among(new["id"], saved["id"])]
    gone = saved[~saved["is_here"] & is_among(saved["typed"], new["typed"])]
    nobody = pd.Series([], dtype="str")
    if gone.empty:
        return nobody
    before, now = _with_marks(gone, saved_ratings), _with_marks(new, new_ratings)
    before = before[before["marks"].isin(now["marks"])]
    twins = before.merge(now, on=["typed", "marks"], suffixes=("_saved", "_new"))
    if twins.empty:
        return nobody

    # A centre has been renamed if most of its examinees turn up under one other name.
    alike = twins.groupby(_CENTRES)["marks"].agg(["size", "nunique"]).reset_index()
    share = alike["size"] / alike["centre_saved"].map(saved["centre"].value_counts())
    alike = alike[(share >= _MOST) & (alike["size"] >= _ENOUGH) & (alike["nunique"] >= _VARIED)]
    renamed = gone.rename(columns={"id": "id_saved", "centre": "centre_saved"}).merge(
        alike[_CENTRES]
    )
    renamed = renamed.merge(new.rename(columns={"id": "id_new", "centre": "centre_new"}))

    # One examinee has moved if the export would otherwise be expected to hold them.
    is_found = saved["is_here"] | is_among(saved["id"], renamed["id_saved"])
    found_of_centre = twins["centre_saved"].map(is_found.groupby(saved["centre"]).mean())
    alone = twins[(found_of_centre > 0.5) | (is_found.mean() >= _MOST)]
    pairs = pd.concat([renamed, alone]).drop_duplicates("id_saved").drop_duplicates("id_new")
    return pairs.set_index("id_new")["id_saved"]


def _with_marks(people: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    """Those who have ratings, with a number that stands for their raters and scores."""
    who = positions_among(ratings["examinee"], people["id"])
    rows = ratings.loc[who >= 0, ["rater", "score"]]
    code, raters = spellings_of(rows["rater"])
    score = read_numbers(rows["score"])[0] if rows["score"].dtype == "str" else rows["score"]
    rater = pd.util.hash_array(folded(raters).to_numpy(object))[code]
    rows = rows.assign(who=who[who >= 0], rater=rater, score=score).dropna().drop_duplicates()
    hashes = pd.util.hash_pandas_object(rows[["rater", "score"]], index=False)
    marks = hashes.groupby(rows["who"]).sum()
    return people.take(marks.index.to_numpy()).assign(marks=marks.to_numpy())

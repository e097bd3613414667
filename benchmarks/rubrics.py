"""Halo and whole-script intervals on simulated rubrics: python -m benchmarks.rubrics [sittings]"""

import sys
from dataclasses import replace

import raterboard
from raterboard.report.rubrics import with_halo
from raterboard.report.scripts import script_leniency
from raterboard.simulate.rubric import RubricPlan, simulate_rubric

PLAIN = RubricPlan()
CASES = {
    "Sound": PLAIN,
    "Sound, with weights of 1 and 1.6": replace(PLAIN, weights=(1, 1.6)),
    "Halo: scores half-way to their mean": replace(PLAIN, halo=0.5),
    "Halo: three quarters of the way": replace(PLAIN, halo=0.75),
    "The same, on 20 scripts each": replace(PLAIN, halo=0.75, scripts=120),
    "Narrow (60%)": replace(PLAIN, stretch=0.6),
    "A third of the usual error": replace(PLAIN, error_times=1 / 3),
    "The same, where criteria hardly differ": replace(PLAIN, error_times=1 / 3, own_sd=0.2),
    "Erratic (2.5 times)": replace(PLAIN, error_times=2.5),
}


def main(sittings: str = "40", first_seed: str = "1000") -> None:
    print("| One rater is | Named | Sittings with another named | Intervals hold (%) |")
    print("|---|---|---|---|")
    for case, (title, plan) in enumerate(CASES.items()):
        named, others, held = 0, 0, 0.0
        for n in range(int(sittings)):
            marks, truth = simulate_rubric(plan, int(first_seed) + case * int(sittings) + n)
            analysis = raterboard.analyse(marks, plan.exam, "joint").analysis
            found = with_halo(analysis.fit)
            named, others = named + ("R00" in found), others + bool(found - {"R00"})
            ends = script_leniency(analysis).set_index("rater").reindex(truth.index)
            held += float(truth.between(ends["low"], ends["high"]).mean())
        print(f"| {title} | {named} | {others} | {100 * held / int(sittings):.0f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

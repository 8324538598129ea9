"""The swap-set table and the break-even, where outcomes are known for the selected only."""

import numpy as np
from scipy.optimize import brentq

from stepthree.inference.estimate import Z
from stepthree.inference.forms.form import Form, Output
from stepthree.inference.measures import UnfavorableRate
from stepthree.inference.measures.measure import known
from stepthree.records.arrays import Floats
from stepthree.records.unseen import SwapSet, Unseen

_ODDS = (1e-3, 1e6)


def describe_unseen(form: Form, output: Output) -> Unseen:
    rows, odds = form.rows, form.criteria.settings.unseen_odds
    before, after = known(rows.selected), known(output.selection).share
    worst, assumed = UnfavorableRate(form), UnfavorableRate(form, odds)
    rate, allowance = -worst.contested.value, worst.allowance.value

    def swap_set(share: Floats) -> SwapSet:
        share = share * rows.mass
        return SwapSet(
            rows=float(share.sum()),
            protected=float(share @ rows.members.protected),
            reference=float(share @ rows.members.reference),
            seen=float(share @ (rows.outcome >= 0)),
            unfavorable=float(share @ (rows.outcome == 0)),
        )

    dropped, added = swap_set(before * (1 - after)), swap_set((1 - before) * after)
    tolerated = allowance * float(before @ rows.mass) + dropped.unfavorable
    return Unseen(
        both=swap_set(before * after),
        dropped=dropped,
        added=added,
        neither=swap_set((1 - before) * (1 - after)),
        newly_selected=added.rows,
        contested_rate=rate,
        allowed_rate=rate + allowance,
        worst_case_rate=rate + worst.cost(output).value,
        nearest_rate=worst.nearest_rate.value,
        break_even_rate=tolerated / added.rows if added.rows > 0 else None,
        break_even_odds=_break_even_odds(form, output),
        odds=odds,
        assumed_rate=None if odds is None else assumed.assumed_rate.value,
        conditional_rate=None if odds is None else rate + assumed.cost(output).value,
    )


def _break_even_odds(form: Form, output: Output) -> float | None:
    """None where every G passes, or none does."""

    def room(log_odds: float) -> float:
        measure = UnfavorableRate(form, float(np.exp(log_odds)))
        spare = measure.allowance - measure.cost(output)
        return spare.value - Z * form.rows.sampling.error(spare, form.probabilities)

    low, high = np.log(_ODDS)
    return float(np.exp(brentq(room, low, high, xtol=1e-6))) if room(low) > 0 > room(high) else None

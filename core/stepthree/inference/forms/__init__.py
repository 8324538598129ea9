"""The forms in which the contested model may be known, each as a standard on one set of rows."""

from stepthree.inference.criteria import Criteria
from stepthree.inference.forms.decided import Decided
from stepthree.inference.forms.form import Form
from stepthree.inference.forms.scored import Scored
from stepthree.inference.forms.stated import Stated
from stepthree.inference.part import Part

__all__ = ["Form", "contested_on"]


def contested_on(rows: Part, criteria: Criteria, *, testing: bool) -> Form:
    """With `testing`, a contested score gets its best reading on these very rows. The search never does."""
    if rows.score is not None:
        return Scored(rows, criteria, rows.score, testing)
    if rows.selected is not None:
        return Decided(rows, criteria, rows.selected)
    return Form(rows, criteria) if criteria.settings.contested.loss is None else Stated(rows, criteria)

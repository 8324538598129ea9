"""The base of every value that is stored, served or printed as JSON."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Immutable, with no unknown keys and no NaN: what is undefined is None.

    Stored records must open in every later release, so a field that is added later needs a default.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

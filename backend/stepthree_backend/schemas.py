"""The bases and field types that every domain's schemas share."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

Role = Literal["owner", "editor", "viewer"]
Proof = Literal["password", "second_factor", "single_sign_on"]
"""The ways to sign in. Where one is required, those after it are accepted too."""

# Control characters are refused: PostgreSQL cannot store a NUL, and a name belongs on one line.
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]*$"),
]
Paragraphs = Annotated[str, StringConstraints(max_length=10_000, pattern=r"^[^\x00]*$")]
Email = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, to_lower=True, max_length=254, pattern=r"^[^@\x00-\x20]+@[^@\x00-\x20]+$"
    ),
]


class Body(BaseModel):
    """What a caller sends. An unknown key is refused, since it is most likely a misspelt one."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, hide_input_in_errors=True
    )


class View(BaseModel):
    """What a service returns."""

    model_config = ConfigDict(frozen=True, from_attributes=True, use_attribute_docstrings=True)


class Problem(View):
    detail: str = Field(description="The cause and the remedy, written for the user.")
